summary: An Agent Skill's SKILL.md.
instructions: |
  An agent sees only the name and the description until it chooses the skill. Then it loads the whole body.
matchers: ["**/SKILL.md"]
requirements:
  says-when: The description MUST say both what the skill does and when to use it.
  files-exist: Each file of the skill's own that the body names MUST be in the skill's folder.
  stays-short: The body SHOULD stay under 500 lines, with longer material in files that it names.
