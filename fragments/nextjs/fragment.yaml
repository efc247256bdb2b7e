id: nextjs
version: 1
description: Next.js App Router pitfalls
detect:
  package_json_has: next
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: nextjs
