version: "0.1.0"
id: multi_perspective_review
name: Multi-perspective review
description: Three reviewers work in parallel, and a fourth weighs their findings
type: project
namespace: mpr
cascade:
  inherits: ["species:default"]

genes:
  independent_views:
    description: Each reviewer answers one question alone
    codons:
      - { type: attract, target: a concrete failure for each finding }
      - { type: repel, target: repeating what a linter reports }
      - { type: weight, a: severity, b: completeness, ratio: 0.7 }

contexts: {}

variables:
  change:
    {
      description: What to review,
      default: this branch against the default branch,
    }

roles:
  logic:
    description: Asks for which input the change is wrong
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
  security:
    description: Asks what a hostile user gains from the change
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
  upkeep:
    description: Asks what the next maintainer will misunderstand
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
  editor:
    description: Checks the findings, and makes one review of them
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    output_schema:
      required_sections: [Blocking, Optional, Verdict]

workflow:
  name: panel
  description: Review a change from three sides at once
  steps:
    - {
        id: logic,
        role: logic,
        depends_on: [],
        prompt: "Review {{change}}. Report pass, with your findings.",
      }
    - {
        id: security,
        role: security,
        prompt: "Review {{change}}. Report pass, with your findings.",
      }
    - {
        id: upkeep,
        role: upkeep,
        prompt: "Review {{change}}. Report pass, with your findings.",
      }
    - id: weigh
      role: editor
      depends_on: [logic, security, upkeep]
      prompt: Confirm each finding in the code, and drop the repeats. Fail if any is blocking.
