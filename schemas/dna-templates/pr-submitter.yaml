version: "0.1.0"
id: pr_submitter
name: Pull request submitter
description: Describe a branch for its reviewer, push it and open the pull request
type: project
namespace: pr
cascade:
  inherits: ["species:default"]

genes:
  written_for_the_reviewer:
    description: A pull request says why, and how it was checked
    codons:
      - { type: threshold, condition: secret_exposure == false }
      - { type: threshold, condition: force_push == false }
      - { type: attract, target: the repository's own pull request template }
      - { type: repel, target: a list of the files that changed }
      - { type: repel, target: claiming a test that was not run }
      - {
          type: sense,
          signal: merging the pull request,
          response: escalate_to_human,
        }

contexts: {}

variables:
  base: { description: The branch to merge into, default: main }

roles:
  describer:
    description: Writes the text of a pull request
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    output_schema:
      required_sections: [Why, What changes, How it was checked]
    post_checks: [test]
  submitter:
    description: Pushes a branch and opens its pull request
    tool_permissions: { allow: [Read, Bash] }
    scope: { write: [] }

workflow:
  name: submit
  description: Open a pull request for the current branch
  steps:
    - id: describe
      role: describer
      prompt: Describe the commits since {{base}}, as your report.
      checkpoints:
        - {
            assert: clean_working_tree,
            message: The pull request would lack the uncommitted work,
          }
        - {
            assert: own_branch,
            message: Work on a branch of its own,
            command: 'test "$(git branch --show-current)" != {{base}}',
          }
    - id: open
      role: submitter
      prompt: Push the branch, open a draft against {{base}} with that text, and report its address. If the host cannot be reached, report error.
      checkpoints:
        - {
            assert: pushed,
            message: The branch is not pushed,
            command: "git diff --quiet @{upstream} HEAD",
          }
  retry_policy: { max_retries: 2, backoff: exponential }
