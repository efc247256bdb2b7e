summary: A DeepSchema manifest, which is a contract for other files.
instructions: |
  A JSON Schema and commands check what a program can decide. Requirements are for what takes judgement.
matchers: ["**/deepschema.yml", "**/.deepschema.*.yml"]
json_schema_path: ../../schemas/deepschema.schema.json
requirements:
  has-a-keyword: Each requirement MUST have an RFC 2119 word in capitals.
  verifiable-from-files: Each requirement MUST be one that a reviewer can decide by reading files.
  process-in-instructions: Advice on process, on people or on anything that no file shows SHOULD be in `instructions`.
  nothing-restated: >
    A requirement MUST NOT repeat what the manifest's JSON Schema or commands enforce, be that syntax, types, allowed
    values, required fields or shape.
  about-meaning: Requirements SHOULD be about meaning, known pitfalls, and how fields bear on each other.
