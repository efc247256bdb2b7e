import { attempt, Refusal, warning, type Finding } from "../../findings/finding.js";
import type { Path } from "../../io/documents/values.js";
import { isAbsolute, MANAGED_FILE_BYTES, readThrough } from "../../io/tree/tree.js";
import { compileValidator, resolveFromManifest } from "./json-schema.js";
import { findJsonSchemaOwner, type Ancestor, type Schema } from "./schemas.js";

/** A file that a reviewer is given. */
export interface SchemaReference {
  /** The path as the manifest has it. */
  readonly label: string;
  readonly file: string;
  readonly description: string;
  readonly bytes: Buffer;
}

export const isAddress = (path: string): boolean => /^https?:\/\//.test(path);

async function read(owner: Ancestor, label: string, description: string, at: Path): Promise<SchemaReference | Finding> {
  const path = isAbsolute(label) ? label : resolveFromManifest(owner, label);
  const bytes = await attempt(() => readThrough(owner.tree, path, MANAGED_FILE_BYTES));
  if (bytes instanceof Buffer) return { label, file: owner.tree.name(path), description, bytes };
  const cause = bytes instanceof Refusal ? bytes.message : `There is no file at ${owner.tree.name(path)}.`;
  return warning("reference-missing", `${cause} Reviews go without it.`, {
    ...owner.manifest.locate(at),
    hint: "Give a file in the project, by its path from this manifest's folder.",
  });
}

/** A schema's own references in the order written, and then its JSON Schema. An unreadable file is a finding. */
export async function readReferences(schema: Schema): Promise<{ references: SchemaReference[]; findings: Finding[] }> {
  const owner = findJsonSchemaOwner(schema);
  const all = await Promise.all([
    ...(schema.manifest.value.references ?? []).flatMap(({ path, description }, index) =>
      isAddress(path) ? [] : [read(schema, path, description, ["references", index, "path"])],
    ),
    ...(owner
      ? [read(owner, owner.manifest.value.json_schema_path ?? "", "The file's JSON Schema.", ["json_schema_path"])]
      : []),
  ]);
  return { references: all.filter((each) => "bytes" in each), findings: all.filter((each) => "code" in each) };
}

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
