version: "0.1.0"
id: mobile_dev
name: Mobile development
description: Flutter and React Native apps that survive real devices
type: project
namespace: mob
cascade:
  inherits: ["species:default"]

genes:
  real_devices:
    description: The network drops and the system kills the app
    codons:
      - { type: attract, target: restoring state after a restart }
      - { type: attract, target: a useful screen when offline }
      - { type: attract, target: respecting safe areas and large text }
      - { type: repel, target: parsing or file access on the UI thread }
  both_platforms:
    description: A change is for iOS and Android
    codons:
      - {
          type: attract,
          target: asking for a permission at the moment it is needed,
        }
      - {
          type: sense,
          signal: a new permission or native dependency,
          response: escalate_to_human,
        }
  signing_keys:
    description: Anything in the bundle is public
    codons:
      - { type: threshold, condition: secret_exposure == false }
      - { type: repel, target: API secrets in app code }

contexts:
  release:
    description: A build is going to the stores, and cannot be taken back
    modifiers: [{ gene: both_platforms, action: amplify }]
    threshold_overrides:
      - { condition: test_regression == true, response: block }

roles:
  developer:
    description: Changes the app's shared code, and leaves the native projects alone
    scope:
      write: ["**", "!.anamnesis/**", "!ios/**", "!android/**"]
    post_checks: [lint, test]
