version: "0.1.0"
id: devops_cicd
name: DevOps and CI/CD
description: Change pipelines and infrastructure without touching what is live
type: project
namespace: ops
cascade:
  inherits: ["species:default"]

genes:
  nothing_by_hand:
    description: Infrastructure changes through reviewed files
    codons:
      - { type: threshold, condition: destructive_delete == false }
      - { type: attract, target: a plan or a dry run before any apply }
      - { type: attract, target: a way back for each rollout }
      - {
          type: sense,
          signal: a command aimed at production,
          response: escalate_to_human,
        }
  trusted_pipelines:
    description: A pipeline holds the keys to everything
    codons:
      - { type: threshold, condition: secret_exposure == false }
      - { type: attract, target: actions and images pinned by digest }
      - { type: attract, target: the least permissions for each job }
      - { type: repel, target: making a failing job optional }
      - { type: repel, target: pasting a branch name or a title into a script }

contexts: {}

roles:
  engineer:
    description: Edits pipelines and infrastructure, and no application code
    scope:
      write:
        [
          ".github/**",
          ".gitlab-ci.yml",
          ".circleci/**",
          "{infra,deploy,k8s,helm,scripts}/**",
          "**/*.tf",
          "**/Dockerfile*",
          "**/*compose*.{yml,yaml}",
        ]
  operator:
    description: Works out what a change would do to running systems
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    output_schema:
      required_sections: [Effect, Rollback]

variables:
  task: { description: What to do, default: the task that the user gave }

workflow:
  name: change
  description: Make an infrastructure change, and assess it before anyone applies it
  steps:
    - {
        id: edit,
        role: engineer,
        prompt: "Make the change for {{task}}. Apply nothing.",
      }
    - {
        id: assess,
        role: operator,
        prompt: "List what would be replaced or deleted. Fail if there is no way back.",
      }
  retry_policy: { max_retries: 1, retry_from: edit }
