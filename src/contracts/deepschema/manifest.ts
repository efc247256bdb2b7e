import { posix } from "node:path";
import type { Format } from "../../io/documents/pipeline.js";
import type { Problem } from "../../io/documents/schema-errors.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { type DeepSchemaManifest, validate } from "../../io/generated/deepschema.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import { isAbsolute } from "../../io/tree/paths.js";

export const NAMED_MANIFEST = "deepschema.yml";

/** The anonymous schema that a file would have. */
export const manifestBeside = (path: string): string =>
  posix.join(posix.dirname(path), `.deepschema.${posix.basename(path)}.yml`);

/** The file that an anonymous schema is for. Undefined if `path` is no such schema. */
export function targetOf(path: string): string | undefined {
  const [, folder, name] = /^(.*\/|)\.deepschema\.([^/]+)\.yml$/s.exec(path) ?? [];
  return name && folder + name;
}

function pathProblems({ json_schema_path: path }: DeepSchemaManifest): Problem[] {
  if (path === undefined || !(isAbsolute(path) || path.includes("://"))) return [];
  const [message, hint] = ["`json_schema_path` must be a relative path.", "Write it from this manifest's folder."];
  return [{ code: "path-unsafe", message, hint, path: ["json_schema_path"] }];
}

export const DEEPSCHEMA: Format<DeepSchemaManifest> = {
  limit: DOCUMENT_BYTES,
  parse(text) {
    const parsed = parseYaml(text);
    return "value" in parsed ? { ...parsed, value: parsed.value ?? {} } : parsed;
  },
  validate,
  check: pathProblems,
};
