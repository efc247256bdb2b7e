import { isList, isRecord } from "../../io/documents/values.js";

export const hasKeyword = (requirement: string): boolean =>
  /\b(?:MUST|SHALL|SHOULD|MAY|REQUIRED|RECOMMENDED|OPTIONAL)\b/.test(requirement);

const toWords = (text: string): string[] =>
  text.toLowerCase().match(/[\p{L}\p{M}\p{N}_$]+(?:[.-][\p{L}\p{M}\p{N}_$]+)*/gu) ?? [];

/** Words that make no claim. */
const FILLER = new Set(
  toWords(`must shall should may recommended be is are a an the this that which it its each every all and or of to in as at
    with by for file files document field fields key keys property properties value values entry top-level root type
    always also either non-empty not empty`),
);

/** Words about syntax, which any JSON Schema checks. */
const SYNTAX = new Set(
  toWords(
    "valid well-formed syntactically parse parseable parsable json yaml schema conform conforms against validate",
  ),
);

/** The words with which people say what each keyword says. */
const PHRASES: Record<string, string> = {
  required:
    "required present exist exists contain contains include includes have has define defines specify set provided",
  enum: "one following allowed",
  minimum: "least minimum between greater than equal positive",
  maximum: "most maximum between less than equal exceed",
  minLength: "least characters long length",
  maxLength: "most characters long length exceed",
  minItems: "least one item items",
  maxItems: "most item items",
  uniqueItems: "unique duplicates no",
  pattern: "match matches pattern",
  string: "string strings text",
  integer: "integer integers whole number",
  number: "number numbers numeric",
  boolean: "boolean true false",
  array: "array list",
  object: "object mapping map",
};

function listKeywordWords(schema: unknown, said: readonly string[]): string[] {
  if (!isRecord(schema)) return [];
  const keywords = Object.keys(schema).filter((keyword) => keyword !== "required" && Object.hasOwn(PHRASES, keyword));
  const names = [...keywords, ...[schema.type].flat()].map(String);
  // To allow only some of an `enum` is to say more than it does.
  const values = [...keywords.map((keyword) => schema[keyword]), schema.const]
    .map((value) => toWords(JSON.stringify([value])))
    .filter((words) => words.every((word) => said.includes(word)));
  return [
    ...toWords(names.map((name) => PHRASES[name]).join(" ")),
    ...values.flat(),
    ...listKeywordWords(schema.items, said),
  ];
}

/** For each property that a JSON Schema describes, at any depth, the words for what it enforces there. */
function collectEnforcedWords(schema: unknown, said: readonly string[], words = new Map<string, string[]>()) {
  const add = (name: string, more: string[]) =>
    words.set(name.toLowerCase(), [...(words.get(name.toLowerCase()) ?? []), ...more]);
  if (isRecord(schema)) {
    for (const [name, property] of Object.entries(isRecord(schema.properties) ? schema.properties : {}))
      add(name, listKeywordWords(property, said));
    for (const name of isList(schema.required) ? schema.required : [])
      add(String(name), toWords(PHRASES.required ?? ""));
  }
  if (isRecord(schema) || isList(schema))
    for (const inner of Object.values(schema)) collectEnforcedWords(inner, said, words);
  return words;
}

/** Whether each word of a requirement is about syntax, or about what `schema` enforces for the properties that it names. */
export function onlyRestates(requirement: string, schema: unknown): boolean {
  const words = toWords(requirement);
  const enforced = collectEnforcedWords(schema, words);
  const named = words.filter((word) => enforced.has(word));
  const claims = words.filter((word) => !FILLER.has(word) && !enforced.has(word));
  if (named.length === 0) return claims.length > 0 && claims.every((word) => SYNTAX.has(word) || word === "object");
  const isDenial = words.includes("not") && !words.includes("exceed") && !words.includes("duplicates");
  return (
    !isDenial && claims.length > 0 && claims.every((word) => named.some((name) => enforced.get(name)?.includes(word)))
  );
}
