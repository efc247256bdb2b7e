summary: A fragment's manifest.
instructions: |
  A fragment's text is loaded with every prompt, in every project that lists it. Its sources lie beside this file.
matchers: ["**/fragment.yaml"]
json_schema_path: ../../schemas/fragment.schema.json
requirements:
  text-is-particular: >
    The text of a `project_memory` SHOULD hold only what an agent gets wrong about this stack, and no advice that fits
    every project.
  detection-is-narrow: A `detect` rule SHOULD NOT match a project that does not use the fragment's subject.
  effects-are-declared: A capability that writes files or uses the network SHOULD say so in `side_effects`.
