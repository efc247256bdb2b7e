import { posix } from "node:path";
import type { ValidateFunction } from "ajv";
import { refuse, type Finding, type Place } from "../../findings/finding.js";
import { readValues, toFinding, type ValidDocument } from "../../io/documents/pipeline.js";
import { explainSchemaErrors } from "../../io/documents/schema-errors.js";
import { isRecord, valueAt } from "../../io/documents/values.js";
import { parseYamlData } from "../../io/documents/yaml.js";
import { getOrMake } from "../../io/tree/memo.js";
import { DOCUMENT_BYTES, normalisePath, readThrough } from "../../io/tree/tree.js";
import type { Ancestor } from "./schemas.js";

/** JSON is YAML, so a file's name does not matter. */
const DATA = { limit: DOCUMENT_BYTES, parse: parseYamlData };

/** Where a path that a manifest gives leads. */
export const resolveFromManifest = ({ path }: Pick<Ancestor, "path">, written: string): string =>
  posix.join(posix.dirname(path), normalisePath(written));

async function readSchema({ tree }: Ancestor, path: string, origin: () => Place): Promise<ValidDocument<unknown>> {
  const bytes = await readThrough(tree, path, DATA.limit, { origin });
  if (!bytes)
    refuse("json-schema-invalid", `There is no JSON Schema at ${tree.name(path)}.`, {
      ...origin(),
      hint: "Create it, or correct the path.",
    });
  const [document] = readValues(DATA, tree.name(path), bytes);
  if (isRecord(document.value) || typeof document.value === "boolean") return document;
  return refuse("json-schema-invalid", "A JSON Schema must be a mapping, true or false.", {
    ...document.locate([]),
    hint: "Start it with `type: object`, for example.",
  });
}

const getJsonSchemaPath = (owner: Ancestor) => resolveFromManifest(owner, owner.manifest.value.json_schema_path ?? "");

export const readJsonSchema = (owner: Ancestor): Promise<ValidDocument<unknown>> =>
  readSchema(owner, getJsonSchemaPath(owner), () => owner.manifest.locate(["json_schema_path"]));

async function compile(owner: Ancestor): Promise<ValidateFunction> {
  const root = await readJsonSchema(owner);
  const path = getJsonSchemaPath(owner);
  // An address cannot climb above its root, and a path that does must be seen to leave the project.
  const address = `file:///${"-/".repeat(32)}${path.split("/").map(encodeURIComponent).join("/")}`;
  const id = valueAt(root.value, ["$id"]);
  const base = new URL(typeof id === "string" && /^https?:/.test(id) && URL.canParse(id) ? id : address);

  /** A schema with a web address for an `$id` names its neighbours by their addresses, and they are read from disk. */
  async function load(wanted: string): Promise<unknown> {
    const url = URL.canParse(wanted, base.href) ? new URL(wanted, base) : undefined;
    if (url?.protocol !== base.protocol || url.host !== base.host)
      refuse("json-schema-invalid", "A `$ref` here leads to an address, and nothing is ever fetched.", {
        ...root.locate([]),
        hint: "Save that schema in the project, and refer to it by its path.",
      });
    const relative = posix.relative(base.pathname.replace(/[^/]*$/, ""), url.pathname);
    return (await readSchema(owner, resolveFromManifest({ path }, decodeURIComponent(relative)), () => root.locate([])))
      .value;
  }

  const { compileLeniently } = await import("../../io/documents/lenient-schema.js");
  const validator = await compileLeniently(root.value, { address, load });
  if (typeof validator === "function") return validator;
  return refuse("json-schema-invalid", "This is not a valid JSON Schema, or one that it refers to is not.", {
    ...root.locate(validator.faultAt),
    hint: "Check its keywords, patterns and `$ref`s against draft-07, 2019-09 or 2020-12, whichever `$schema` names.",
  });
}

const compiled = new WeakMap<Ancestor, Promise<ValidateFunction>>();

export const compileValidator = (owner: Ancestor): Promise<ValidateFunction> =>
  getOrMake(compiled, owner, () => compile(owner));

/** Judges each document of a file by the JSON Schema of `owner`. */
export async function applyJsonSchema(owner: Ancestor, file: string, bytes: Buffer): Promise<Finding[]> {
  const validator = await compileValidator(owner);
  return readValues(DATA, file, bytes).flatMap((document) => {
    try {
      if (validator(document.value)) return [];
    } catch (thrown) {
      if (!(thrown instanceof RangeError)) throw thrown;
      const place = owner.manifest.locate(["json_schema_path"]);
      const hint = "Correct its `$ref`s.";
      refuse("json-schema-invalid", "This JSON Schema refers to itself without end.", { ...place, hint });
    }
    return explainSchemaErrors(validator.errors).map((problem) => toFinding(document, problem));
  });
}
