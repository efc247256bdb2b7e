- id: anamnesis
  name: anamnesis
  description: Fails a commit in which the managed instruction files have drifted.
  entry: anamnesis check --staged --if-present
  language: node
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: anamnesis-validate
  name: anamnesis validate
  description: Fails a commit with a file that breaks its format or its DeepSchema.
  entry: anamnesis validate --staged
  language: node
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
