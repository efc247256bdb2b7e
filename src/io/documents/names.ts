import { refuse } from "../../findings/finding.js";
import { didYouMean, joinWords } from "../../findings/wording.js";

/** What the schemas take as the id of a fragment, a library or a capability. */
export const isId = (name: string): boolean => /^[A-Za-z0-9][\w.-]{0,127}$/.test(name);

/** Lower-case letters, digits and single hyphens: a name that every client takes. */
export const slugify = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");

/** Refuses what was typed for an id. `what` starts the sentence. */
export function requireId(name: string, what: string, example: string): void {
  const hint = `For example: ${example}`;
  if (!isId(name)) refuse("usage", `${what} takes letters, digits, dots, hyphens and underscores.`, { hint });
}

/** The hint for a name that is none of a few `known` ones. */
export const suggestAmong = (name: string, known: readonly string[]): string =>
  didYouMean(name, known) ?? `Use ${joinWords(known, "or")}.`;

export const SKILL_NAME_RULE = "A skill's name is at most 64 lower-case letters, digits and single hyphens.";

export const makeSkillName = (name: string): string => slugify(slugify(name).slice(0, 64));

/** The values of an option that takes NAME=VALUE. */
export function parseNamedValues(pairs: readonly string[], option: string, example: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) refuse("usage", `${option} takes NAME=VALUE.`, { hint: `For example: ${option} ${example}` });
    values.set(name, value);
  }
  return values;
}
