import type { Finding } from "../../findings/finding.js";
import { collectFindings, Refusal } from "../../findings/refusal.js";
import { jsonSchemaOwner, type Schema } from "./inheritance.js";
import { compileValidator } from "./json-schema.js";
import { readReferences } from "./references.js";

/** What keeps a schema from being applied in full: its parents, its JSON Schema or its references. */
export async function soundnessFindings(schema: Schema | Refusal): Promise<readonly Finding[]> {
  if (schema instanceof Refusal) return schema.findings;
  const owner = jsonSchemaOwner(schema);
  return [
    ...(await collectFindings(async () => (owner && (await compileValidator(owner)), []))),
    ...(await readReferences(schema)).findings.filter(({ pointer }) => pointer !== "/json_schema_path"),
  ];
}
