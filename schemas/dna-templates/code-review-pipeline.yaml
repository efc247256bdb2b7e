version: "0.1.0"
id: code_review_pipeline
name: Code review pipeline
description: One agent implements, another reviews, and a failed review goes back
type: project
namespace: crp
cascade:
  inherits: ["species:default"]

genes:
  reviewable_changes:
    description: Keep a change small enough to review in one sitting
    codons:
      - { type: attract, target: a test that fails without the change }
      - { type: repel, target: unrelated clean-ups in the same change }
  useful_reviews:
    description: A review names what is wrong and where
    codons:
      - { type: attract, target: a file and a line for each finding }
      - { type: repel, target: approving what you have not run }
      - { type: weight, a: correctness, b: style, ratio: 0.9 }

contexts: {}

variables:
  task: { description: What to do, default: the task that the user gave }

roles:
  implementer:
    description: Makes the change, with its tests
    scope:
      write: ["**", "!.anamnesis/**", "!.github/workflows/**"]
    instructions:
      - In a later round, answer each finding of the review, and change nothing else
    post_checks: [test]
  reviewer:
    description: Reviews a change, and changes nothing
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Read the whole diff, and then the callers of what it touches
      - Fail only for what would harm a user or the next maintainer, and list the rest as remarks
    failure_modes:
      - Trusting the implementer's report over the diff

workflow:
  name: review-cycle
  description: Implement a task, and review it until it passes
  steps:
    - id: implement
      role: implementer
      prompt: Implement {{task}}.
      handoff:
        produces: [{ type: summary, description: What changed and why }]
    - id: review
      role: reviewer
      prompt: Review the change for {{task}}.
      handoff:
        consumes:
          [
            {
              type: summary,
              from: implement,
              description: What changed and why,
            },
          ]
  transitions:
    - { from: review, to: implement, condition: fail }
  retry_policy: { max_retries: 2 }
