version: "0.1.0"
id: safe_refactoring
name: Safe refactoring
description: Pin behaviour with tests, then change structure in small steps
type: project
namespace: sr
cascade:
  inherits: ["species:default"]

genes:
  same_behaviour:
    description: A refactoring changes structure and nothing else
    codons:
      - { type: threshold, condition: test_regression == false }
      - { type: attract, target: one mechanical change at a time }
      - { type: repel, target: fixing bugs along the way }
      - { type: repel, target: changing a public signature }
      - {
          type: sense,
          signal: a bug found in the old code,
          response: report it and leave it in place,
        }

contexts: {}

variables:
  target: { description: The code to restructure }

roles:
  pinner:
    description: Writes tests that record what the code does today
    scope:
      write:
        [
          "**/test/**",
          "**/tests/**",
          "**/__tests__/**",
          "**/*.{test,spec}.*",
          "**/*_test.*",
          "**/test_*",
        ]
    instructions:
      - Test through the public interface, so that the tests survive the refactoring
      - Record odd behaviour as it is, with a comment
    post_checks: [test]
  refactorer:
    description: Restructures the code and leaves the tests alone
    scope:
      write:
        [
          "**",
          "!.anamnesis/**",
          "!**/{test,tests,__tests__}/**",
          "!**/*.{test,spec}.*",
          "!**/*_test.*",
          "!**/test_*",
        ]
    instructions:
      - Run the tests after each change, and take the change back if one fails
    post_checks: [lint]

workflow:
  name: refactor
  description: Pin what the code does, then restructure it
  steps:
    - id: pin
      role: pinner
      run_if: round == 1
      prompt: Cover each branch of {{target}} that no test reaches.
    - id: restructure
      role: refactorer
      prompt: Restructure {{target}}. If a test would have to change, stop and report fail.
      checkpoints:
        - {
            assert: no_test_regression,
            message: The refactoring changed behaviour,
          }
  retry_policy: { max_retries: 1, retry_from: restructure }
