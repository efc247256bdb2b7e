version: "0.1.0"
id: frontend_quality
name: Frontend quality
description: Accessible, responsive interfaces that handle every state
type: project
namespace: fe
cascade:
  inherits: ["species:default"]

genes:
  accessible:
    description: Everything works by keyboard and with a screen reader
    codons:
      - { type: attract, target: native elements before ARIA roles }
      - { type: attract, target: a visible label for each control }
      - { type: repel, target: click handlers on a div }
      - { type: repel, target: colour as the only signal }
  every_state:
    description: A view has loading, empty and error states
    codons:
      - {
          type: attract,
          target: layouts that hold at 320 pixels and with long text,
        }
      - { type: repel, target: values that bypass the design tokens }
  light_pages:
    description: Users pay for each byte
    codons:
      - { type: repel, target: a library for what the platform does }
      - { type: repel, target: images with no dimensions }

contexts:
  prototype:
    description: The screen will be thrown away
    deactivate_genes: [light_pages]
    modifiers: [{ gene: every_state, action: suppress }]

roles:
  inspector:
    description: Checks a changed screen for accessibility and missing states
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Trace the tab order, and where focus goes after each dialog closes
