version: "0.1.0"
id: subagent_parallel
name: Parallel subagents
description: Split a task into two parts with no file in common, and join them
type: project
namespace: par
cascade:
  inherits: ["species:default"]

genes:
  no_shared_files:
    description: Parallel work is safe only on separate files
    codons:
      - { type: attract, target: agreeing on the interfaces first }
      - {
          type: repel,
          target: formatting or committing while another agent works,
        }
      - {
          type: sense,
          signal: a need to edit the other part,
          response: report it and go on without,
        }

contexts: {}

variables:
  task: { description: What to do, default: the task that the user gave }
  first: { description: The first part's folder, default: src }
  second: { description: The second part's folder, default: test }

roles:
  splitter:
    description: Divides the work, and fixes what the parts expect of each other
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
  first:
    description: Does the first part
    scope: { write: ["{{first}}/**"] }
  second:
    description: Does the second part
    scope: { write: ["{{second}}/**"] }
  joiner:
    description: Makes the parts work together
    scope:
      write: ["**", "!.anamnesis/**", "!.github/workflows/**"]
    post_checks: [build, test]

workflow:
  name: fan-out
  description: Do two parts of a task at once
  steps:
    - {
        id: split,
        role: splitter,
        prompt: "Divide {{task}} between {{first}} and {{second}}. Report each part, and their interface.",
      }
    - {
        id: first,
        role: first,
        depends_on: [split],
        prompt: "Do the part in {{first}}.",
      }
    - {
        id: second,
        role: second,
        depends_on: [split],
        prompt: "Do the part in {{second}}.",
      }
    - {
        id: join,
        role: joiner,
        depends_on: [first, second],
        prompt: Run the whole and mend the seams.,
      }
  retry_policy: { max_retries: 1, backoff: linear }
