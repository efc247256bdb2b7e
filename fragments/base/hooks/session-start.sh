#!/bin/sh
# Gives the agent a digest of the handoff, and names the ontology files.
[ -x "$ANAMNESIS_BIN" ] && exec "$ANAMNESIS_BIN" hook handoff --project-root .
note="anamnesis is not installed, so there is no digest. Read .anamnesis/handoff/active.md if it exists."
printf '{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s"}}\n' "$note"
