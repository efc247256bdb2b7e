version: "0.1.0"
id: tdd_strict
name: Strict TDD
description: Red, green, refactor, with each role kept out of the other's files
type: project
namespace: tdd
cascade:
  inherits: ["species:default"]

genes:
  test_first:
    description: No production code without a test that failed first
    codons:
      - { type: threshold, condition: skip_hooks == false }
      - { type: attract, target: one behaviour for each test }
      - { type: repel, target: weakening an assertion to make it pass }
      - { type: repel, target: mocking the code under test }

contexts: {}

variables:
  behaviour: { description: The one behaviour to add }

roles:
  tester:
    description: Writes the failing test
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
    success_criteria:
      - The new test fails on its assertion, and not on a typo or a missing import
  coder:
    description: Makes the tests pass, and may not touch them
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
    post_checks: [test]

workflow:
  name: cycle
  description: Add one behaviour, test first
  steps:
    - {
        id: red,
        role: tester,
        prompt: "Write one test for {{behaviour}}, run it, and report how it fails.",
      }
    - {
        id: green,
        role: coder,
        prompt: "Write the least code that passes. If the test is wrong, report fail.",
      }
    - id: refactor
      role: coder
      prompt: Remove the duplication that the last step brought in.
      checkpoints: [{ assert: lint_passing }]
  transitions:
    - { from: green, to: red, condition: fail }
  max_rounds: 2
