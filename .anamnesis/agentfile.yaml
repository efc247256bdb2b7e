version: 1

project:
  name: anamnesis
  description: A TypeScript command-line tool that keeps coding agents' instruction files in step with a library of fragments, by three-way merge.

tools: [claude-code, codex]

fragments:
  - id: base
    version: 1
  - id: contributing
    version: 1
