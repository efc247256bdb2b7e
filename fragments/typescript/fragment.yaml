id: typescript
version: 1
description: Type checking, and what not to silence
detect:
  any:
    - package_json_has: typescript
    - file_exists: tsconfig.json
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: typescript
