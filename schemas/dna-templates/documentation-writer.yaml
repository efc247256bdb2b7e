version: "0.1.0"
id: documentation_writer
name: Documentation writer
description: Write a page from the code, then have a newcomer follow it
type: project
namespace: doc
cascade:
  inherits: ["species:default"]

genes:
  true_today:
    description: Documentation describes the product as it is
    codons:
      - { type: attract, target: examples that you have run }
      - { type: attract, target: the reader's task as the heading }
      - { type: repel, target: history and plans in a manual }
      - { type: repel, target: saying one thing on two pages }

contexts: {}

variables:
  topic: { description: What to document }

roles:
  writer:
    description: Writes documentation, and no code
    scope: { write: ["docs/**", "**/*.md", "!.anamnesis/**"] }
    instructions:
      - Take each fact from the code or from a run, and not from another page
  newcomer:
    description: Follows a page with no other knowledge
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Run each command as written, in a scratch folder
      - Fail at the first step that needs something the page does not say

workflow:
  name: document
  description: Document a topic, and test the page
  steps:
    - {
        id: write,
        role: writer,
        prompt: "Document {{topic}}, and report the page's path.",
      }
    - {
        id: follow,
        role: newcomer,
        prompt: Follow the page from top to bottom.,
      }
  retry_policy: { max_retries: 2, retry_from: write }
