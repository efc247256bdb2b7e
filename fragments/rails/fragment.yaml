id: rails
version: 1
description: Rails migrations, generated files and dangerous tasks
detect:
  any:
    - file_exists: bin/rails
    - file_exists: config/application.rb
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: rails
