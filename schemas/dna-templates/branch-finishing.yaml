version: "0.1.0"
id: branch_finishing
name: Branch finishing
description: Clear a branch of leftovers, bring it up to date and leave it green
type: project
namespace: bf
cascade:
  inherits: ["species:default"]

genes:
  leave_it_clean:
    description: A finished branch holds only what it is for
    codons:
      - { type: threshold, condition: skip_hooks == false }
      - { type: sense, signal: force_push, response: escalate_to_human }
      - { type: repel, target: debug output and commented-out code }
      - { type: repel, target: skipped or focused tests }
      - { type: repel, target: taking one side of a conflict unread }

contexts: {}

variables:
  base: { description: The branch to merge into, default: main }

roles:
  finisher:
    description: Tidies a branch, and adds no feature
    tool_permissions: { deny: [WebFetch, WebSearch] }

workflow:
  name: finish
  description: Make the current branch ready to merge
  steps:
    - id: tidy
      role: finisher
      prompt: Read the whole diff against {{base}}, take out the leftovers, update the docs that it outdates, and commit.
      checkpoints:
        - { assert: lint_passing }
        - { assert: clean_working_tree, message: Commit or remove what is left }
    - id: catch-up
      role: finisher
      prompt: Merge the latest {{base}}, and settle each conflict.
      checkpoints:
        - {
            assert: up_to_date,
            message: The base is not merged yet,
            command: "git merge-base --is-ancestor {{base}} HEAD",
          }
        - { assert: build_passing }
        - { assert: no_test_regression }
        - { assert: clean_working_tree }
