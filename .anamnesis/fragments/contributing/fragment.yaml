id: contributing
version: 1
description: Working on anamnesis itself
capabilities:
  - { type: project_memory, source: text.md, region: contributing }
