summary: A layer of Intent DNA, which is policy for coding agents.
instructions: |
  After a change here, run `anamnesis update --apply`. `anamnesis dna explain` says what is then enforced.
matchers:
  [".anamnesis/dna/*.yaml", ".anamnesis/dna/*.yml", ".anamnesis/dna/*.json"]
json_schema_path: ../../schemas/intent-dna.schema.json
requirements:
  thresholds-name-the-good-state: >
    The condition of a threshold codon MUST describe the state to keep, and that of a `threshold_overrides` entry the
    state to respond to.
  roles-can-do-their-steps: A role MUST have the tools and the write scope that the prompts of its steps call for.
  genes-are-particular: A gene SHOULD name behaviour that an agent could tell from its opposite.
