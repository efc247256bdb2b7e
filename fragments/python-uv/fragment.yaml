id: python-uv
version: 1
description: Python environments and dependencies with uv
detect:
  any:
    - file_exists: uv.lock
    - pyproject_has: "[tool.uv]"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: python-uv
