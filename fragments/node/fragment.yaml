id: node
version: 1
description: Package managers, lock files and scripts
detect:
  file_exists: package.json
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: node
