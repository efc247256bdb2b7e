id: nuxt
version: 1
description: Nuxt data fetching, state and generated files
detect:
  any:
    - package_json_has: nuxt
    - file_exists: nuxt.config.ts
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: nuxt
