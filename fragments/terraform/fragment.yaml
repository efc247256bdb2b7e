id: terraform
version: 1
description: Terraform plans, state and destructive changes
detect:
  any:
    - file_exists: "*.tf"
    - file_exists: "{deploy,environments,iac,infra,infrastructure,modules,ops,terraform}/**/*.tf"
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: terraform
