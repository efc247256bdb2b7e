version: "0.1.0"
id: monorepo_governance
name: Monorepo governance
description: Keep a change inside its package, and check what depends on it
type: project
namespace: mono
cascade:
  inherits: ["species:default"]

genes:
  package_boundaries:
    description: A package is reached only through its public entry
    codons:
      - { type: repel, target: deep imports }
      - { type: repel, target: relative paths into another package }
      - { type: repel, target: dependency cycles }
      - {
          type: sense,
          signal: a change to a shared package,
          response: find and test its dependants,
        }
  one_toolchain:
    description: The repository has one lock file and one version of each tool
    codons:
      - { type: attract, target: running commands with the workspace filter }
      - { type: repel, target: a second copy of a shared configuration }

contexts: {}

variables:
  package: { description: "The package's folder, such as packages/ui" }
  task: { description: What to do, default: the task that the user gave }

roles:
  owner:
    description: Works in one package. It gets its folder from the running workflow
    scope:
      write: ["{{package}}/**", ".changeset/**", "*lock*"]
  integrator:
    description: Checks the packages that depend on a change
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    post_checks: [build, test]

workflow:
  name: package-change
  description: Change one package, and check its dependants
  steps:
    - {
        id: change,
        role: owner,
        prompt: "In {{package}}, do {{task}}. If another package must change, report error.",
      }
    - {
        id: integrate,
        role: integrator,
        prompt: "Find each importer of {{package}}, and check its use of what changed.",
      }
  transitions:
    - { from: integrate, to: change, condition: fail }
  max_rounds: 2
