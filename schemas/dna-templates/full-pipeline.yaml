version: "0.1.0"
id: full_pipeline
name: Full pipeline
description: Plan, implement, test and review a feature
type: project
namespace: fp
cascade:
  inherits: ["species:default"]

genes:
  plan_then_build:
    description: Settle the design before the code
    codons:
      - { type: attract, target: a plan that names the files it will touch }
      - {
          type: sense,
          signal: a plan that turns out to be wrong,
          response: stop and say so before you depart from it,
        }
  finished_means_verified:
    description: Work is done when it has been seen to work
    codons:
      - { type: threshold, condition: test_regression == false }
      - { type: repel, target: reporting a result that you did not run }

contexts: {}

variables:
  feature: { description: "A short name for the feature, used in file names" }
  task:
    { description: What to build, default: the feature that the user described }

roles:
  planner:
    description: Works out what to change, and in which order
    scope: { write: ["docs/plans/**"] }
    output_schema:
      path: docs/plans/{{feature}}.md
      required_sections: [Goal, Steps, Risks]
  implementer:
    description: Carries out the plan
    scope:
      write: ["**", "!.anamnesis/**", "!docs/plans/**"]
    post_checks: [build]
  tester:
    description: Tests the feature against its goal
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
      - Work from the plan's goal and risks, and not from the implementation
    post_checks: [test]
  reviewer:
    description: Compares the result with the plan
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }

workflow:
  name: deliver
  description: Take a feature from a plan to a reviewed change
  steps:
    - id: plan
      role: planner
      run_if: round == 1
      prompt: Plan {{task}}.
      handoff:
        produces:
          [
            {
              type: file,
              path: "docs/plans/{{feature}}.md",
              description: The plan,
            },
          ]
    - id: implement
      role: implementer
      prompt: Carry out the plan's steps in order.
      handoff:
        consumes:
          [{ type: file, path: "docs/plans/{{feature}}.md", from: plan }]
    - {
        id: test,
        role: tester,
        prompt: "Test {{feature}}. Report fail if the code is at fault.",
      }
    - {
        id: review,
        role: reviewer,
        prompt: "Check that each step of docs/plans/{{feature}}.md is done, and nothing else is.",
      }
  retry_policy: { max_retries: 2, retry_from: implement }
