import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Document,
  type ErrorCode,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { duplicateKey, MOST_LEVELS, tooDeep, type SyntaxProblem } from "./syntax.js";
import type { Path } from "./values.js";

export type Advice = readonly [message: string, hint: string];

const COLON: Advice = [
  "This line is not a valid `key: value`.",
  "Check its indentation, put a space after the colon, and quote a value that holds `: `.",
];

/** The parser's own messages quote the document, so each cause has words of ours. */
const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  BAD_INDENT: [
    "The indentation here does not line up.",
    "Indent each level by the same number of spaces, and close any open [ or {.",
  ],
  TAB_AS_INDENT: ["YAML does not allow tabs for indentation.", "Indent with spaces."],
  BLOCK_AS_IMPLICIT_KEY: COLON,
  MULTILINE_IMPLICIT_KEY: COLON,
  MISSING_CHAR: ["A closing quote, bracket, comma, colon or space is missing here.", "Add it, or fix the indentation."],
  BAD_DQ_ESCAPE: ["A backslash in double quotes starts an escape.", "Use single quotes, or double the backslash."],
  BAD_SCALAR_START: ["A value cannot start with this character unless it is quoted.", "Put the value in quotes."],
};

export function malformed(offset: number, [message, hint]: Advice): SyntaxProblem {
  return { code: "yaml-malformed", message, hint, offset };
}

const WIDE_SPACE: Advice = [
  "This line has a no-break or wide space where YAML needs a plain one.",
  "Type the spaces again.",
];

/** Causes that come with pasting, and that the parser can only report as something else. */
const PASTED: readonly (readonly [RegExp, Advice])[] = [
  [/^```/, ["This is a Markdown code fence, not YAML.", "Delete the ``` lines."]],
  [/^[ \w-]*:?[\u00a0\u3000]/, WIDE_SPACE],
];

export function explainParserError({ code, pos: [offset] }: YAMLError, text: string): SyntaxProblem {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  const pasted = PASTED.find(([pattern]) => pattern.test(text.slice(lineStart, lineStart + 200)));
  if (pasted) return malformed(offset, pasted[1]);
  // A wide space on the first line makes the whole document one word, and the parser stumbles only further down.
  const firstLine = /^((?: *(?:#.*)?\n)*)[\w-]+:[\u00a0\u3000]/.exec(text.slice(0, 2000));
  if (firstLine) return malformed(firstLine[1]?.length ?? 0, WIDE_SPACE);
  if (code !== "TAG_RESOLVE_FAILED" && code !== "BAD_COLLECTION_TYPE") {
    return malformed(offset, ADVICE[code] ?? ["This is not valid YAML.", "Check the indentation and quotes here."]);
  }
  const hint = "Remove the tag, or quote a value that starts with `!`.";
  return { code: "yaml-unsafe-tag", message: "Custom YAML tags are not allowed.", hint, offset };
}

export const getStartOffset = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

/** Duplicate keys, bad aliases, and nesting past the limit, counted through aliases. */
export function findShapeProblems(document: Document.Parsed): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  // An anchor has no height while the walk is still inside it.
  const anchors = new Map<string, { height?: number }>();

  function measureAlias(name: string, offset: number, path: Path): number {
    const anchor = anchors.get(name);
    if (!anchor) {
      problems.push(malformed(offset, ["This alias has no anchor.", "Quote a value that starts with `*`."]));
    } else if (anchor.height === undefined) {
      const message = "This alias is inside its own anchor.";
      problems.push({ code: "document-cycle", message, hint: "Write the value out.", offset, path });
    } else if (path.length + anchor.height > MOST_LEVELS) problems.push(tooDeep(offset));
    return anchor?.height ?? 0;
  }

  function listChildren(map: YAMLMap, path: Path): [string, unknown][] {
    const keys = new Set<string>();
    return map.items.map(({ key, value }) => {
      const name = isScalar(key) ? String(key.value) : "";
      const offset = getStartOffset(key) ?? getStartOffset(map) ?? 0;
      if (!isScalar(key)) {
        problems.push(malformed(offset, ["A key must be plain text.", "Quote a value that starts with `{{`."]));
      } else if (keys.has(name)) problems.push(duplicateKey("yaml-duplicate-key", offset, [...path, name]));
      keys.add(name);
      return [name, value];
    });
  }

  function measureHeight(node: unknown, path: Path): number {
    const offset = getStartOffset(node) ?? 0;
    if (isAlias(node)) return measureAlias(node.source, offset, path);
    if (!isNode(node)) return 0;
    const anchor: { height?: number } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    let levels = 0;
    if (isCollection(node) && path.length >= MOST_LEVELS) problems.push(tooDeep(offset));
    else if (isCollection(node)) {
      levels = 1;
      for (const [key, child] of isMap(node) ? listChildren(node, path) : node.items.entries()) {
        levels = Math.max(levels, 1 + measureHeight(child, [...path, key]));
      }
    }
    anchor.height = levels;
    return levels;
  }

  measureHeight(document.contents, []);
  return problems;
}
