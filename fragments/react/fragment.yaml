id: react
version: 1
description: Hooks, effects and state
detect:
  package_json_has: react
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: react
