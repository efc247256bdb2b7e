import type { ErrorObject } from "ajv";
import type { Code } from "../findings/codes.js";
import { didYouMean, listed } from "../findings/wording.js";
import { fromPointer, isList, isRecord, spell, valueAt, type Path } from "./values.js";

/** Something wrong at one place in a document. Its words never repeat the value that was rejected. */
export interface Problem {
  readonly code: Code;
  readonly message: string;
  readonly hint: string;
  readonly path: Path;
  readonly part?: "key";
}

const TYPES = new Map([
  ["object", "a mapping"],
  ["array", "a list"],
  ["string", "text"],
  ["integer", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
]);

const PATTERNS = new Map([
  ["\\S", "not be empty"],
  ["\\.md$", "end in .md"],
  ["^[A-Za-z0-9][A-Za-z0-9._-]*$", "start with a letter or digit and hold only letters, digits, `.`, `_` and `-`"],
]);

const show = (value: unknown) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

function typeHint(expected: string[], data: unknown): string {
  if (data === null)
    return expected.includes("array") ? "Write [] for an empty list." : "Give it a value, or remove it.";
  if (expected.includes("string") && typeof data !== "object") return "Put it in quotes.";
  if (expected.includes("array")) return "Write it as [a, b], or as lines that start with `- `.";
  if (expected.includes("object")) return "Write it as `key: value` entries.";
  return typeof data === "string" ? "Write it without quotes or other text." : "Correct the value.";
}

function constraint({ keyword, schema }: ErrorObject): string {
  const limit = typeof schema === "number" ? schema : 0;
  switch (keyword) {
    case "const":
      return `be ${show(schema)}`;
    case "enum":
      return `be ${listed(isList(schema) ? schema.map(show) : [], "or")}`;
    case "pattern":
      return PATTERNS.get(String(schema)) ?? `match ${show(schema)}`;
    case "minimum":
      return `be at least ${limit}`;
    case "maximum":
      return `be at most ${limit}`;
    case "minItems":
    case "minLength":
    case "minProperties":
      return limit === 1 ? "not be empty" : `have a length of at least ${limit}`;
    case "maxItems":
    case "maxLength":
    case "maxProperties":
      return `have a length of at most ${limit}`;
    case "uniqueItems":
      return "not repeat an item";
    default:
      return `satisfy the schema's \`${keyword}\` rule`;
  }
}

function explain(failure: ErrorObject, prefix: Path): Problem {
  const { keyword, schema, data } = failure;
  const path = [...prefix, ...fromPointer(failure.instancePath)];
  const subject = path.length > 0 ? `\`${spell(path)}\`` : "The document";
  if (keyword === "additionalProperties") {
    const key = String(valueAt(failure.params, ["additionalProperty"]));
    const properties = valueAt(failure.parentSchema, ["properties"]);
    const known = isRecord(properties) ? Object.keys(properties) : [];
    const others = known.length > 0 ? ` The fields here are ${listed(known.map(show))}.` : "";
    const hint = didYouMean(key, known) ?? `Remove it.${others}`;
    const message = `${subject} has no field \`${key.slice(0, 60)}\`.`;
    return { code: "schema-unknown-property", message, hint, path: [...path, key], part: "key" };
  }
  if (keyword === "required") {
    const key = String(valueAt(failure.params, ["missingProperty"]));
    const message = `${subject} needs the field \`${key}\`.`;
    return { code: "schema-required-property", message, hint: `Add \`${key}\`.`, path: [...path, key] };
  }
  if (keyword === "type") {
    const expected = [schema].flat().map(String);
    const message = `${subject} must be ${listed(
      expected.map((type) => TYPES.get(type) ?? type),
      "or",
    )}.`;
    return { code: "schema-type-mismatch", message, hint: typeHint(expected, data), path };
  }
  const choices = keyword === "enum" && isList(schema) ? schema.filter((choice) => typeof choice === "string") : [];
  const hint = (typeof data === "string" ? didYouMean(data, choices) : undefined) ?? "Correct the value.";
  return { code: "schema-constraint-failed", message: `${subject} must ${constraint(failure)}.`, hint, path };
}

/** Of a failed `anyOf`, keeps the errors of the branch whose type fits, which is the one that the writer meant. */
function withoutUnionNoise(failures: readonly ErrorObject[]): ErrorObject[] {
  const unions = new Set(failures.filter(({ keyword }) => keyword === "anyOf").map((each) => each.instancePath));
  const causes = failures.filter(({ keyword }) => !["anyOf", "discriminator", "if"].includes(keyword));
  const isWrongBranch = ({ keyword, instancePath }: ErrorObject) => keyword === "type" && unions.has(instancePath);
  const explained = new Set<string>();
  for (const { instancePath } of causes.filter((cause) => !isWrongBranch(cause))) {
    instancePath.split("/").forEach((_key, depth, keys) => explained.add(keys.slice(0, depth + 1).join("/")));
  }
  return causes.filter((cause) => {
    if (!isWrongBranch(cause)) return true;
    if (explained.has(cause.instancePath)) return false;
    explained.add(cause.instancePath);
    return true;
  });
}

/** Ajv's errors (from a validator compiled with `verbose`) for the value at `prefix`, in words for people. */
export function schemaProblems(failures: readonly ErrorObject[] | null | undefined, prefix: Path = []): Problem[] {
  return withoutUnionNoise(failures ?? []).map((failure) => explain(failure, prefix));
}
