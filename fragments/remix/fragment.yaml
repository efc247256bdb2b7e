id: remix
version: 1
description: Loaders and actions in Remix and React Router
detect:
  any:
    - package_json_has: "@remix-run/react"
    - package_json_has: "@remix-run/dev"
    - package_json_has: "@react-router/dev"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: remix
