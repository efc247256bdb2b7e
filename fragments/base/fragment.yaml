id: base
version: 1
description: How agents should treat the managed regions
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: anamnesis-base
