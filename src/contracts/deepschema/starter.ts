export const STARTER_SCHEMA = `summary: What these files are, in a line.
# Globs from the project's root, such as "docs/decisions/*.md".
matchers: []
# A reviewer checks these. Leave to the two checks below whatever a program can decide.
requirements:
  states-its-purpose: The file MUST say what it is for.
# json_schema_path: schema.json
# verification_bash_command:
#   - test -s "$1"
`;
