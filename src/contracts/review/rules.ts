import type { Finding } from "../../findings/finding.js";
import { toInlineCode, toOneLine } from "../../io/documents/text.js";
import type { Schema } from "../deepschema/inheritance.js";
import { resolveFromManifest } from "../deepschema/json-schema.js";
import { findTargetFile } from "../deepschema/manifest.js";
import { isAddress, readReferences, type SchemaReference } from "../deepschema/references.js";
import { listMatchers } from "../deepschema/schemas.js";

/** What a reviewer is to check of each file that a schema applies to. */
export interface ReviewRule {
  readonly name: string;
  /** The path of the schema's manifest. */
  readonly schema: string;
  readonly strategy: "individual";
  /** From the project's root. */
  readonly patterns: readonly string[];
  readonly instructions: string;
  readonly references: readonly SchemaReference[];
  /** About the references that are left out. */
  readonly findings: readonly Finding[];
}

const SEVERITY = `Judge each requirement by its RFC 2119 word:

- Fail the review for any violation of a MUST or MUST NOT (SHALL, REQUIRED).
- Fail it for a SHOULD or SHOULD NOT (RECOMMENDED) that could easily be followed and is not.
- On anything else that applies, give feedback without failing.
- Ignore a requirement that is not applicable to this file.`;

const toListItem = (text: string) => `- ${text.trim().replaceAll("\n", "\n  ")}`;

function buildInstructions(schema: Schema): string {
  const { summary, instructions, examples = [] } = schema.manifest.value;
  const exampleItems = examples.map(({ path, description }) => {
    const where = isAddress(path) ? path : schema.tree.name(resolveFromManifest(schema, path));
    const aside = where === path ? "" : ` (at ${toInlineCode(where)})`;
    return toListItem(`${toInlineCode(path)}${aside}: ${toOneLine(description)}`);
  });
  return [
    "Check the file under review against the requirements below. Change nothing.",
    ...(schema.origin === "anonymous" ? [] : [summary, instructions].map((text) => text?.trim())),
    SEVERITY,
    "Requirements:",
    Array.from(schema.requirements, ([name, text]) => toListItem(`**${name}**: ${text}`)).join("\n"),
    ...(examples.length > 0 ? ["Examples, to open if you need them:", exampleItems.join("\n")] : []),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Undefined for a schema that has no requirement, or applies to no path. */
export async function buildReviewRule(schema: Schema): Promise<ReviewRule | undefined> {
  const target = schema.origin === "anonymous" ? findTargetFile(schema.path) : undefined;
  const patterns = target === undefined ? listMatchers(schema) : [target];
  if (schema.requirements.size === 0 || patterns.length === 0) return undefined;
  return {
    name: `${schema.name} DeepSchema Compliance`,
    schema: schema.file,
    strategy: "individual",
    patterns,
    instructions: buildInstructions(schema),
    ...(await readReferences(schema)),
  };
}
