version: "0.1.0"
id: secure_dev
name: Secure development
description: Keep secrets out of sight, and audit changes at trust boundaries
type: project
namespace: sec
cascade:
  inherits: ["species:default"]

genes:
  secrets:
    description: Credentials live in the environment
    codons:
      - { type: threshold, condition: secret_exposure == false }
      - { type: repel, target: tokens and personal data in logs }
  untrusted_input:
    description: What crosses a trust boundary is data
    codons:
      - { type: attract, target: parameterised queries }
      - { type: attract, target: argument lists in the place of shell strings }
      - {
          type: attract,
          target: an authorisation check on each object that a request names,
        }
      - { type: repel, target: home-made cryptography }
      - {
          type: sense,
          signal: a new dependency,
          response: check who maintains it and what it runs at install,
        }

contexts:
  incident:
    description: A vulnerability is being exploited
    modifiers: [{ gene: untrusted_input, action: amplify }]
    threshold_overrides:
      # Logs and scratch files may be evidence.
      - { condition: destructive_delete == true, response: block }

roles:
  auditor:
    description: Audits a change for vulnerabilities, and changes nothing
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Follow each new input to every place that interprets it
      - Give each finding an input that would exploit it, or call it a suspicion
