version: "0.1.0"
id: flutter_behavior_lock
name: Flutter behaviour lock
description: Write down what a module does, and lock that with widget tests
type: project
namespace: fbl
cascade:
  inherits: ["species:default"]

genes:
  observed_behaviour:
    description: Lock what users see, and not how the widgets are built
    codons:
      - { type: attract, target: finders by text and semantics }
      - { type: repel, target: assertions on private state }
      - { type: repel, target: pumpAndSettle around an endless animation }

contexts: {}

variables:
  module: { description: The module's name }

roles:
  describer:
    description: Describes a module's behaviour from its code
    scope: { write: ["docs/behavior/**"] }
    output_schema:
      path: docs/behavior/{{module}}.md
      required_sections: [States, Interactions, Navigation, Errors]
  locker:
    description: Turns a description into widget tests, and leaves lib/ alone
    scope: { write: ["test/behavior/**"] }
    post_checks: [test]
  matcher:
    description: Matches tests with a description
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }

workflow:
  name: lock
  description: Describe a Flutter module, and lock its behaviour with tests
  steps:
    - id: describe
      role: describer
      prompt: Describe {{module}} in numbered statements that a test could check.
      handoff:
        produces:
          [
            {
              type: file,
              path: "docs/behavior/{{module}}.md",
              description: The behaviour,
            },
          ]
    - id: lock
      role: locker
      prompt: Write a test for each statement, with its number in the test's name.
      handoff:
        consumes:
          [{ type: file, path: "docs/behavior/{{module}}.md", from: describe }]
        produces:
          [
            {
              type: directory,
              path: "test/behavior/{{module}}/",
              description: The tests,
            },
          ]
    - {
        id: match,
        role: matcher,
        prompt: "Fail if a statement about {{module}} has no test that would notice its loss.",
      }
  retry_policy: { max_retries: 2, retry_from: lock }
