summary: The Agentfile, which lists the fragments that anamnesis renders.
instructions: |
  After a change here, run `anamnesis update --apply`, and commit the lock with it.
matchers: ["**/Agentfile", "**/agentfile.yaml", "**/agentfile.yml"]
json_schema_path: ../../schemas/agentfile.schema.json
requirements:
  no-credentials: A value under `params` MUST NOT be a password, token or key, since it is written into committed files.
  declined-says-why: An entry of `declined` SHOULD give a `reason` that a teammate could weigh later.
