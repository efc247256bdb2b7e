version: "0.1.0"
id: brainstorming_first
name: Brainstorming first
description: Compare real alternatives before any code is written
type: project
namespace: bs
cascade:
  inherits: ["species:default"]

genes:
  explore_first:
    description: The first idea is one of several
    codons:
      - { type: attract, target: doing nothing as one of the options }
      - {
          type: attract,
          target: asking what the problem is before how to solve it,
        }
      - { type: repel, target: variants of one idea passed off as alternatives }
      - {
          type: sense,
          signal: a choice that is costly to reverse,
          response: compare_alternatives,
        }

contexts:
  decided:
    description: The approach is settled
    deactivate_genes: [explore_first]

variables:
  problem: { description: What needs solving }
  name: { description: A short name for the decision's file, default: proposal }

roles:
  explorer:
    description: Finds approaches, and builds none
    tool_permissions: { allow: [Read, Grep, Glob, WebSearch, WebFetch] }
    scope: { write: [] }
  critic:
    description: Finds how each approach fails
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
  recorder:
    description: Writes the recommendation down
    scope: { write: ["docs/decisions/**"] }
    output_schema:
      path: docs/decisions/{{name}}.md
      required_sections: [Problem, Options, Recommendation]

workflow:
  name: brainstorm
  description: Go from a problem to a written recommendation
  steps:
    - {
        id: diverge,
        role: explorer,
        prompt: "Give at least three approaches that differ in kind, to this: {{problem}}",
      }
    - {
        id: challenge,
        role: critic,
        prompt: "Restate each approach with its worst case here. Fail if none survives.",
      }
    - {
        id: record,
        role: recorder,
        prompt: "Recommend one, and say what would change your mind. The user decides.",
      }
  retry_policy: { max_retries: 1, retry_from: diverge }
