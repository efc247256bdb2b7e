id: k8s
version: 1
description: Safe changes to Kubernetes manifests and clusters
detect:
  any:
    - dir_exists: k8s
    - dir_exists: kubernetes
    - dir_exists: deploy/k8s
    - file_exists: kustomization.yaml
    - file_exists: Chart.yaml
    - file_exists: skaffold.yaml
    - file_exists: helmfile.yaml
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: k8s
