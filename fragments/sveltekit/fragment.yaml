id: sveltekit
version: 1
description: SvelteKit loading, runes and server-only code
detect:
  package_json_has: "@sveltejs/kit"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: sveltekit
