id: prisma
version: 1
description: Prisma schema and migration workflow
detect:
  any:
    - package_json_has: "@prisma/client"
    - package_json_has: prisma
    - file_exists: prisma/schema.prisma
params:
  type: object
  properties:
    schema_path:
      description: Where the Prisma schema is.
      type: string
      minLength: 1
      default: prisma/schema.prisma
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: prisma
