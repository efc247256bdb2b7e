id: nestjs
version: 1
description: NestJS modules, injection and validation
detect:
  any:
    - package_json_has: "@nestjs/core"
    - file_exists: nest-cli.json
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: nestjs
