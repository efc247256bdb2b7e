import { posix } from "node:path";
import type { Output, Rule } from "../../clients/client.js";
import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { joinWords } from "../../findings/wording.js";
import { BRACES_RULE, withoutBraces } from "../../io/documents/braces.js";
import { parseFrontMatter } from "../../io/documents/front-matter.js";
import { DATA_DIR } from "../../io/tree/layout.js";
import type { Source } from "../../sources/library/sources.js";
import { fillMarkdown, fillText, type TemplateValues } from "../render/template.js";

/** The longest rule that is put into AGENTS.md whole, where it is paid for on every prompt. */
const INLINE_BYTES = 600;

export function parseRule(
  { name, globs: written }: { readonly name: string; readonly globs: readonly string[] },
  scope: string,
  source: Source,
  values: TemplateValues,
  origin: () => Place,
): Rule {
  const { fields, body } = parseFrontMatter(fillMarkdown(source, values));
  const globs = written.map((text) =>
    fillText({ ...source, text }, values)
      .trim()
      .replace(/\p{Cc}/gu, "?")
      .replace(/^\.\//, "/"),
  );
  const plainGlobs = globs
    .flatMap(
      (glob) =>
        withoutBraces(glob) ??
        refuse("schema-constraint-failed", BRACES_RULE, { ...origin(), hint: "Use a wildcard." }),
    )
    .map((glob) =>
      posix.join(scope, /\/./.test(glob) || glob.startsWith("**") ? "" : "**", glob.replace(/\/$/, "/**")),
    );
  const description = typeof fields.description === "string" ? fields.description : undefined;
  return {
    name,
    scope,
    description,
    globs,
    plainGlobs: Array.from(new Set(plainGlobs), (glob) => glob.replaceAll(",", "?")),
    body,
  };
}

/**
 * What a client without path-scoped rules gets in AGENTS.md. Every client loads that file, so where `native`, another
 * client's rule, holds the text, this only points to it.
 */
export function ruleFallback(
  { name, scope, globs, body }: Rule,
  native: string | undefined,
): { region: string; outputs: Output[] } {
  const files = `files that match ${joinWords(
    globs.map((glob) => `\`${glob.replaceAll("`", "?")}\``),
    "or",
  )}`;
  if (native === undefined && Buffer.byteLength(body) <= INLINE_BYTES)
    return { region: `For ${files}:\n\n${body}`, outputs: [] };
  const file = native ?? posix.join(scope, DATA_DIR, "rules", `${name}.md`);
  return {
    region: `Before you change ${files}, read \`${file}\`${native ? ", unless it is already loaded" : ""}.\n`,
    outputs: native === undefined ? [{ file, text: body }] : [],
  };
}
