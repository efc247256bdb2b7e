id: base
version: 1
description: How to treat the managed regions, and handing work from one agent to the next
capabilities:
  - type: project_memory
    source: content/agents.snippet.md
    region: anamnesis-base
  - type: skill
    name: load-context
    source: skills/load-context
  - type: skill
    name: handoff
    source: skills/handoff
  - type: executable_hook
    event: SessionStart
    source: hooks/session-start.sh
