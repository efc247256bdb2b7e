import { attempt, Refusal, type Finding } from "../../findings/finding.js";
import { findJsonSchemaOwner, type Schema } from "./inheritance.js";
import { compileValidator } from "./json-schema.js";
import { readReferences } from "./references.js";

/** What keeps a schema from being applied in full: its parents, its JSON Schema or its references. */
export async function checkSoundness(schema: Schema | Refusal): Promise<readonly Finding[]> {
  if (schema instanceof Refusal) return schema.findings;
  const owner = findJsonSchemaOwner(schema);
  const validator = owner && (await attempt(() => compileValidator(owner)));
  const { findings } = await readReferences(schema);
  return [
    ...(validator instanceof Refusal ? validator.findings : []),
    ...findings.filter(({ pointer }) => pointer !== "/json_schema_path"),
  ];
}
