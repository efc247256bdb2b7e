id: anamnesis-mcp
version: 1
description: The anamnesis MCP server, and a skill that reviews changed files against their DeepSchemas
params:
  type: object
  properties:
    command:
      description: How to start anamnesis. For a dependency of the project, node_modules/.bin/anamnesis.
      type: string
      default: anamnesis
capabilities:
  - type: mcp_server
    name: anamnesis
    command: "{{ params.command }}"
    args: [mcp]
  - type: skill
    name: review
    source: skills/review
