version: "0.1.0"
id: systematic_debugging
name: Systematic debugging
description: Reproduce a bug, prove its cause, and only then fix it
type: project
namespace: dbg
cascade:
  inherits: ["species:default"]

genes:
  cause_before_cure:
    description: Change nothing until you can explain the failure
    codons:
      - { type: attract, target: one hypothesis at a time }
      - { type: attract, target: bisecting the history or the input }
      - { type: repel, target: retries and sleeps that hide a symptom }
      - {
          type: sense,
          signal: a second fix that did not work,
          response: go back to the evidence,
        }

contexts: {}

variables:
  bug: { description: What goes wrong }

roles:
  reproducer:
    description: Turns a report into a failing test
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
  investigator:
    description: Finds the cause, and changes nothing
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    output_schema:
      required_sections: [Cause, Evidence]
  fixer:
    description: Removes the cause wherever it occurs
    scope:
      write: ["**", "!.anamnesis/**", "!.github/workflows/**"]
    post_checks: [test]

workflow:
  name: debug
  description: Fix a bug at its cause
  steps:
    - {
        id: reproduce,
        role: reproducer,
        run_if: round == 1,
        prompt: "Write the smallest test that shows this: {{bug}}",
      }
    - {
        id: diagnose,
        role: investigator,
        prompt: Name the line at which the state first goes wrong and how you know.,
      }
    - {
        id: fix,
        role: fixer,
        prompt: "Fix that cause, and search for the same mistake elsewhere. Report fail if the diagnosis does not hold.",
      }
  transitions:
    - { from: fix, to: diagnose, condition: fail }
  retry_policy: { max_retries: 2 }
