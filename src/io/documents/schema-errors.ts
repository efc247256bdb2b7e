import type { ErrorObject, ValidateFunction } from "ajv";
import type { Code } from "../../findings/codes.js";
import { didYouMean, joinWords } from "../../findings/wording.js";
import { formatPath, fromPointer, groupBy, isList, isRecord, valueAt, type Path } from "./values.js";

/** Something wrong at one place in a document. Its words never repeat the value that was rejected. */
export interface DocumentProblem {
  readonly code: Code;
  readonly message: string;
  readonly hint: string;
  readonly path: Path;
  readonly part?: "key";
  readonly isWarning?: boolean;
}

export function problemAt(path: Path, code: Code, message: string, hint: string): DocumentProblem {
  return { code, message, hint, path };
}

const TYPE_WORDS = new Map([
  ["object", "a mapping"],
  ["array", "a list"],
  ["string", "text"],
  ["integer", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
]);

const PATTERN_WORDS = new Map([
  ["\\S", "not be empty"],
  ["\\.md$", "end in .md"],
  ["^[A-Za-z0-9][A-Za-z0-9._-]*$", "start with a letter or digit and hold only letters, digits, `.`, `_` and `-`"],
  [
    "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$",
    "be up to 128 letters, digits, `.`, `_` and `-`, with a letter or digit first",
  ],
  ["^[a-zA-Z0-9_-]+$", "hold only letters, digits, `_` and `-`"],
  ["^[a-z0-9]+(?:-[a-z0-9]+)*$", "hold only lower-case letters, digits and single hyphens"],
  ["^[a-z][a-z0-9]{1,7}$", "be 2 to 8 lower-case letters and digits, with a letter first"],
  [
    String.raw`^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?$`,
    "be a time such as 2026-03-21T10:00:00Z",
  ],
  ["^[a-f0-9]{64}$", "be a SHA-256 checksum in lower-case hexadecimal"],
  ["^[0-9]{4}-[0-9]{2}-[0-9]{2}$", "be a date, as YYYY-MM-DD"],
  [
    String.raw`^(?!/|[A-Za-z]:)(?![\s\S]*//)(?!(?:[\s\S]*/)?\.\.?(?:/|$))[^\\]*$`,
    "be a relative path with single `/` between its parts, none of which is `.` or `..`",
  ],
]);

const show = (value: unknown) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

function suggestTypeFix(expected: string[], data: unknown): string {
  if (data === null)
    return expected.includes("array") ? "Write [] for an empty list." : "Give it a value, or remove it.";
  if (expected.includes("string") && typeof data !== "object") return "Put it in quotes.";
  if (expected.includes("array")) return "Write it as [a, b], or as lines that start with `- `.";
  if (expected.includes("object")) return "Write it as `key: value` entries.";
  return typeof data === "string" ? "Write it without quotes or other text." : "Correct the value.";
}

function describeConstraint({ keyword, schema }: ErrorObject): string {
  const limit = typeof schema === "number" ? schema : 0;
  switch (keyword) {
    case "const":
      return `be ${show(schema)}`;
    case "enum":
      return `be ${joinWords(isList(schema) ? schema.map(show) : [], "or")}`;
    case "pattern":
      return PATTERN_WORDS.get(String(schema)) ?? `match ${show(schema)}`;
    case "minimum":
      return `be at least ${limit}`;
    case "maximum":
      return `be at most ${limit}`;
    case "exclusiveMinimum":
      return `be more than ${limit}`;
    case "exclusiveMaximum":
      return `be less than ${limit}`;
    case "multipleOf":
      return `be a multiple of ${limit}`;
    case "false schema":
      return "not be there";
    case "oneOf":
      return "fit exactly one of the schema's alternatives";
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

function explain(failure: ErrorObject, prefix: Path): DocumentProblem {
  const { keyword, schema, data } = failure;
  const path = [...prefix, ...fromPointer(failure.instancePath)];
  const subject = path.length > 0 ? `\`${formatPath(path)}\`` : "The document";
  if (failure.propertyName !== undefined) {
    const message = `The name of this field must ${describeConstraint(failure)}.`;
    const hint = "Rename it.";
    return { code: "schema-constraint-failed", message, hint, path: [...path, failure.propertyName], part: "key" };
  }
  if (keyword === "additionalProperties" || keyword === "unevaluatedProperties") {
    const key = String(valueAt(failure.params, [keyword.replace(/ies$/, "y")]));
    const properties = valueAt(failure.parentSchema, ["properties"]);
    const known = isRecord(properties) ? Object.keys(properties) : [];
    const others = known.length > 0 ? ` The fields here are ${joinWords(known.map(show))}.` : "";
    const hint = didYouMean(key, known) ?? `Remove it.${others}`;
    const message = `${subject} has no field \`${key.slice(0, 60)}\`.`;
    return { code: "schema-unknown-property", message, hint, path: [...path, key], part: "key" };
  }
  if (["required", "dependentRequired", "dependencies"].includes(keyword)) {
    const key = String(valueAt(failure.params, ["missingProperty"]));
    const message = `${subject} needs the field \`${key}\`.`;
    return { code: "schema-required-property", message, hint: `Add \`${key}\`.`, path: [...path, key] };
  }
  if (keyword === "type") {
    const expected = [schema].flat().map(String);
    const words = expected.map((type) => TYPE_WORDS.get(type) ?? type);
    const message = `${subject} must be ${joinWords(words, "or")}.`;
    return { code: "schema-type-mismatch", message, hint: suggestTypeFix(expected, data), path };
  }
  const choices = keyword === "enum" && isList(schema) ? schema.filter((choice) => typeof choice === "string") : [];
  const hint = (typeof data === "string" ? didYouMean(data, choices) : undefined) ?? "Correct the value.";
  return { code: "schema-constraint-failed", message: `${subject} must ${describeConstraint(failure)}.`, hint, path };
}

/** Of a failed `anyOf`, keeps the errors of the branch whose type fits, which is the one that the writer meant. */
function withoutUnionNoise(failures: readonly ErrorObject[]): ErrorObject[] {
  const unions = new Set(failures.filter(({ keyword }) => keyword === "anyOf").map((each) => each.instancePath));
  const causes = failures.filter(({ keyword }) => !["anyOf", "discriminator", "if", "propertyNames"].includes(keyword));
  const isWrongBranch = ({ keyword, instancePath }: ErrorObject) => keyword === "type" && unions.has(instancePath);
  const explained = new Set<string>();
  for (const { instancePath } of causes.filter((cause) => !isWrongBranch(cause)))
    instancePath.split("/").forEach((_key, depth, keys) => explained.add(keys.slice(0, depth + 1).join("/")));
  const branches = groupBy(causes.filter(isWrongBranch), ({ instancePath }) => instancePath);
  return causes.flatMap((cause) => {
    if (!isWrongBranch(cause)) return [cause];
    if (explained.has(cause.instancePath)) return [];
    explained.add(cause.instancePath);
    return [{ ...cause, schema: [...new Set(branches.get(cause.instancePath)?.flatMap(({ schema }) => schema))] }];
  });
}

/** Ajv's errors (from a validator compiled with `verbose`) for the value at `prefix`, in words for people. */
export function explainSchemaErrors(failures: ValidateFunction["errors"], prefix: Path = []): DocumentProblem[] {
  return withoutUnionNoise(failures ?? []).map((failure) => explain(failure, prefix));
}
