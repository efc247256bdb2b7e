id: go
version: 1
description: Go modules, tests and generated code
detect:
  any:
    - file_exists: go.mod
    - file_exists: go.work
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: go
