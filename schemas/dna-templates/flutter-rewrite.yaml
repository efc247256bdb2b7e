version: "0.1.0"
id: flutter_rewrite
name: Flutter rewrite
description: Rebuild a module beside the old one, under tests that may not change
type: project
namespace: frw
cascade:
  inherits: ["species:default"]

genes:
  old_until_proven:
    description: The old module stays until the new one passes its tests
    codons:
      - { type: threshold, condition: test_regression == false }
      - { type: sense, signal: destructive_delete, response: escalate_to_human }
      - { type: attract, target: the same routes and stored keys }
      - { type: repel, target: updating golden files to match a rewrite }
      - { type: repel, target: using a BuildContext after an await }

contexts: {}

variables:
  module: { description: "The module's name. Its tests are in test/behavior/" }

roles:
  rewriter:
    description: Rebuilds a module, and may not touch its tests
    scope: { write: ["lib/**", pubspec.yaml, pubspec.lock] }
    post_checks: [lint]
  comparer:
    description: Compares the old module with the new
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Look for what no test covers, such as disposal, analytics events and deep links

workflow:
  name: rewrite
  description: Rewrite a Flutter module whose behaviour is locked by tests
  steps:
    - id: rebuild
      role: rewriter
      prompt: Rebuild {{module}} in new files, and point its routes at them.
      handoff:
        consumes:
          [
            {
              type: directory,
              path: "test/behavior/{{module}}/",
              description: The locking tests,
            },
          ]
      checkpoints: [{ assert: no_test_regression }]
    - {
        id: compare,
        role: comparer,
        prompt: "Fail for anything that the old {{module}} does and the new one does not.",
      }
    - id: retire
      role: rewriter
      prompt: Delete the old files, one by one.
      checkpoints: [{ assert: no_test_regression }]
  retry_policy: { max_retries: 3, retry_from: rebuild }
