id: docker-compose
version: 1
description: Compose commands that hang or delete data
detect:
  file_exists: "{compose,docker-compose}.{yaml,yml}"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: docker-compose
