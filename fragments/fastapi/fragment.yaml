id: fastapi
version: 1
description: FastAPI handlers, models and tests
detect:
  pyproject_has: fastapi
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: fastapi
