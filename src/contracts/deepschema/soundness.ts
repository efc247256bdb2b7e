import type { Finding } from "../../findings/finding.js";
import { findingsOf, Refusal } from "../../findings/refusal.js";
import { jsonSchemaOwner, type Schema } from "./inheritance.js";
import { validatorOf } from "./json-schema.js";
import { referencesOf } from "./references.js";

/** What keeps a schema from being applied in full: its parents, its JSON Schema or its references. */
export async function soundnessFindings(schema: Schema | Refusal): Promise<readonly Finding[]> {
  if (schema instanceof Refusal) return schema.findings;
  const owner = jsonSchemaOwner(schema);
  return [
    ...(await findingsOf(async () => (owner && (await validatorOf(owner)), []))),
    ...(await referencesOf(schema)).findings.filter(({ pointer }) => pointer !== "/json_schema_path"),
  ];
}
