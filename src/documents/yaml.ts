import {
  Composer,
  CST,
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  Parser,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { duplicateKey, MOST_LEVELS, type Parsed, type Several, type SyntaxProblem, tooDeep } from "./syntax.js";
import { plain } from "./text.js";
import type { Path } from "./values.js";
import { quickValue } from "./yaml-quick.js";

const MOST_ALIAS_USES = 50;
/** A CI file can well use one anchor in every job. */
const MOST_ALIAS_USES_IN_DATA = 10_000;

type Advice = readonly [message: string, hint: string];

const INDENT: Advice = ["The indentation here does not line up.", "Indent each level by the same number of spaces."];
const COLON: Advice = [
  "This line is not a valid `key: value`.",
  "Check its indentation, put a space after the colon, and quote a value that holds `: `.",
];

/** The parser's own messages quote the document, so each cause has words of ours. */
const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  BAD_INDENT: [INDENT[0], "Indent each level by the same number of spaces, and close any open [ or {."],
  TAB_AS_INDENT: ["YAML does not allow tabs for indentation.", "Indent with spaces."],
  BLOCK_AS_IMPLICIT_KEY: COLON,
  MULTILINE_IMPLICIT_KEY: COLON,
  MISSING_CHAR: ["A closing quote, bracket, comma, colon or space is missing here.", "Add it, or fix the indentation."],
  BAD_DQ_ESCAPE: ["A backslash in double quotes starts an escape.", "Use single quotes, or double the backslash."],
  BAD_SCALAR_START: ["A value cannot start with this character unless it is quoted.", "Put the value in quotes."],
};

function malformed(offset: number, [message, hint]: Advice): SyntaxProblem {
  return { code: "yaml-malformed", message, hint, offset };
}

/** Causes that come with pasting, and that the parser can only report as something else. */
const PASTED: readonly (readonly [RegExp, Advice])[] = [
  [/^```/, ["This is a Markdown code fence, not YAML.", "Delete the ``` lines."]],
  [
    /^[ \w-]*:?[\u00a0\u3000]/,
    ["This line has a no-break or wide space where YAML needs a plain one.", "Type the spaces again."],
  ],
];

function parserProblem({ code, pos: [offset] }: YAMLError, text: string): SyntaxProblem {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  const pasted = PASTED.find(([pattern]) => pattern.test(text.slice(lineStart, lineStart + 200)));
  if (pasted) return malformed(offset, pasted[1]);
  if (code !== "TAG_RESOLVE_FAILED" && code !== "BAD_COLLECTION_TYPE") {
    return malformed(offset, ADVICE[code] ?? ["This is not valid YAML.", "Check the indentation and quotes here."]);
  }
  const hint = "Remove the tag, or quote a value that starts with `!`.";
  return { code: "yaml-unsafe-tag", message: "Custom YAML tags are not allowed.", hint, offset };
}

/** Builds the syntax tree a token at a time, since composing a very deep one would overflow the stack. */
function compose(text: string, merge: boolean): Document.Parsed[] | SyntaxProblem {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MOST_LEVELS * 2) return tooDeep(parser.offset);
  }
  tokens.push(...parser.end());
  // The library's own search for duplicate keys is quadratic.
  const options = { uniqueKeys: false, schema: "core", resolveKnownTags: false, merge, logLevel: "silent" } as const;
  return [...new Composer(options).compose(tokens, true, text.length)];
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

/** Duplicate keys, bad aliases, and nesting past the limit, counted through aliases. */
function shapeProblems(document: Document.Parsed): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  // An anchor has no height while the walk is still inside it.
  const anchors = new Map<string, { height?: number }>();

  function aliasHeight(name: string, offset: number, path: Path): number {
    const anchor = anchors.get(name);
    if (!anchor) {
      problems.push(malformed(offset, ["This alias has no anchor.", "Quote a value that starts with `*`."]));
    } else if (anchor.height === undefined) {
      const message = "This alias is inside its own anchor.";
      problems.push({ code: "document-cycle", message, hint: "Write the value out.", offset, path });
    } else if (path.length + anchor.height > MOST_LEVELS) problems.push(tooDeep(offset));
    return anchor?.height ?? 0;
  }

  function children(map: YAMLMap, path: Path): [string, unknown][] {
    const keys = new Set<string>();
    return map.items.map(({ key, value }) => {
      const [name, offset] = [isScalar(key) ? String(key.value) : "", startOf(key) ?? startOf(map) ?? 0];
      if (!isScalar(key)) {
        problems.push(malformed(offset, ["A key must be plain text.", "Quote a value that starts with `{{`."]));
      } else if (keys.has(name)) problems.push(duplicateKey("yaml-duplicate-key", offset, [...path, name]));
      keys.add(name);
      return [name, value];
    });
  }

  function height(node: unknown, path: Path): number {
    const offset = startOf(node) ?? 0;
    if (isAlias(node)) return aliasHeight(node.source, offset, path);
    if (!isNode(node)) return 0;
    const anchor: { height?: number } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    let levels = 0;
    if (isCollection(node) && path.length >= MOST_LEVELS) problems.push(tooDeep(offset));
    else if (isCollection(node)) {
      levels = 1;
      for (const [key, child] of isMap(node) ? children(node, path) : node.items.entries()) {
        levels = Math.max(levels, 1 + height(child, [...path, key]));
      }
    }
    anchor.height = levels;
    return levels;
  }

  height(document.contents, []);
  return problems;
}

export interface YamlStep {
  readonly node: Node;
  /** The mapping entry whose value `node` is. */
  readonly pair?: Pair;
}

/** The nodes from the root along `path`, through aliases, as far as they exist. */
export function stepsAlong(document: Document, path: Path): YamlStep[] {
  const steps: YamlStep[] = document.contents ? [{ node: document.contents }] : [];
  for (const key of path) {
    const last = steps.at(-1)?.node;
    const parent = isAlias(last) ? last.resolve(document) : last;
    const isKey = (item: Pair) => isScalar(item.key) && String(item.key.value) === String(key);
    const pair = isMap(parent) ? parent.items.find(isKey) : undefined;
    const node = isSeq(parent) ? parent.items[Number(key)] : (pair?.value ?? pair?.key);
    if (!isNode(node)) break;
    steps.push({ node, pair });
  }
  return steps;
}

function parsedFrom(document: Document.Parsed | undefined, text: string, maxAliasCount: number): Parsed {
  if (!document) return { value: null, offsetOf: () => 0 };
  const complaints = [...document.errors, ...document.warnings];
  const [first, ...rest] =
    complaints.length > 0 ? complaints.map((complaint) => parserProblem(complaint, text)) : shapeProblems(document);
  if (first) return { problems: [first, ...rest] };
  try {
    return {
      value: document.toJS({ maxAliasCount }),
      offsetOf(path, part) {
        const steps = stepsAlong(document, path);
        const { node, pair } = steps.at(-1) ?? {};
        const pointAtKey = part === "key" || steps.length <= path.length;
        return (pointAtKey ? startOf(pair?.key) : undefined) ?? startOf(node) ?? 0;
      },
    };
  } catch (thrown) {
    const [pattern, advice]: [RegExp, Advice] =
      thrown instanceof ReferenceError
        ? [/(?<=[\s[{,])\*\S/, [`Aliases expand more than ${maxAliasCount} times.`, "Write the values out."]]
        : [/<<:/, ["Only mappings can be merged with `<<`.", "Give it an alias of a mapping."]];
    return { problems: [malformed(Math.max(0, text.search(pattern)), advice)] };
  }
}

/** With the position of every node, and a cause for every fault. */
export function parseYamlInFull(text: string): Parsed {
  const documents = compose(text, false);
  if ("code" in documents) return { problems: [documents] };
  const [document, second] = documents;
  if (!second) return parsedFrom(document, text, MOST_ALIAS_USES);
  const advice: Advice = ["This file holds more than one YAML document.", "Remove the `---` line."];
  return { problems: [malformed(second.range[0], advice)] };
}

/** Most documents are valid, and nobody asks where anything in them is. */
export function parseYaml(text: string): Parsed {
  const value = quickValue(text);
  if (value === undefined) return parseYamlInFull(text);
  let full: Parsed | undefined;
  return {
    value,
    offsetOf: (path, part) => ("offsetOf" in (full ??= parseYamlInFull(text)) ? full.offsetOf(path, part) : 0),
  };
}

/** For a file in another tool's format, which may hold several documents and merge keys. Empty documents do not count. */
export function parseYamlData(text: string): Several {
  const documents = compose(text, true);
  if ("code" in documents) return [{ problems: [documents] }];
  const all = documents.map((document) => parsedFrom(document, text, MOST_ALIAS_USES_IN_DATA));
  const [first = { value: null, offsetOf: () => 0 }, ...rest] = all.filter(
    (parsed) => "problems" in parsed || parsed.value !== null,
  );
  return [first, ...rest];
}

/** What saved `text` means, or undefined if it does not parse. */
export function yamlValue(text: string): unknown {
  const parsed = parseYaml(plain(text));
  return "value" in parsed ? parsed.value : undefined;
}
