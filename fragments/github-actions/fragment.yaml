id: github-actions
version: 1
description: Safe GitHub Actions workflows
detect:
  file_exists: ".github/workflows/*.{yaml,yml}"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: github-actions
