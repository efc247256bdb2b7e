import { load } from "js-yaml";
import { MOST_LEVELS } from "./syntax.js";

/** What the two parsers read differently, or what only `yaml` can hold to our limits. A test compares them on the rest. */
const NEEDS_FULL_PARSER = new RegExp(
  [
    // Anchors, aliases, tags, and explicit, null or empty keys.
    /(?:^|[\s,:[{])(?:[&*!?~]|(?:null|Null|NULL)\b)|(?:^|[\s,[{]):/,
    // Directives, several documents, and a block scalar that states its indentation.
    /^(?:%|---|\.\.\.)|[|>][+-]?\d/,
    // A number that may overflow.
    /\d\.?[eE][+-]?\d|\d{20}/,
    // Tabs, controls and unusual white space.
    /[^\n -~\u00a1-\u2027\u202a-\ufefe]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "m",
);

/** The value of plain, valid YAML, in a third of the time that `yaml` takes. Undefined for any other text. */
export function parseQuickly(text: string): unknown {
  try {
    return NEEDS_FULL_PARSER.test(text) ? undefined : load(text, { maxDepth: MOST_LEVELS / 2 });
  } catch {
    return undefined;
  }
}
