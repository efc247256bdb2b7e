import { load } from "js-yaml";
import {
  Composer,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  type CST,
  type Document,
  type Node,
  type Pair,
} from "yaml";
import { createValueReader, MOST_LEVELS, tooDeep, type Parsed, type Several, type SyntaxProblem } from "./syntax.js";
import type { Path } from "./values.js";
import { explainParserError, findShapeProblems, getStartOffset, malformed, type Advice } from "./yaml-problems.js";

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
function parseQuickly(text: string): unknown {
  try {
    return NEEDS_FULL_PARSER.test(text) ? undefined : load(text, { maxDepth: MOST_LEVELS / 2 });
  } catch {
    return undefined;
  }
}

const MOST_ALIAS_USES = 50;
/** A CI file can well use one anchor in every job. */
const MOST_ALIAS_USES_IN_DATA = 10_000;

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

export interface YamlStep {
  readonly node: Node;
  /** The mapping entry whose value `node` is. */
  readonly pair?: Pair;
}

export const followAlias = (document: Document, node: Node | undefined): Node | undefined =>
  isAlias(node) ? node.resolve(document) : node;

export const hasKey = (pair: Pair, key: string): boolean => isScalar(pair.key) && String(pair.key.value) === key;

/** The nodes from the root along `path`, through aliases, as far as they exist. */
export function followPath(document: Document, path: Path): YamlStep[] {
  const steps: YamlStep[] = document.contents ? [{ node: document.contents }] : [];
  for (const key of path) {
    const parent = followAlias(document, steps.at(-1)?.node);
    const pair = isMap(parent) ? parent.items.find((item) => hasKey(item, String(key))) : undefined;
    const node = isSeq(parent) ? parent.items[Number(key)] : (pair?.value ?? pair?.key);
    if (!isNode(node)) break;
    steps.push({ node, pair });
  }
  return steps;
}

const EMPTY: Parsed = { value: null, offsetOf: () => 0 };

function toParsed(document: Document.Parsed | undefined, text: string, maxAliasCount: number): Parsed {
  if (!document) return EMPTY;
  const complaints = [...document.errors, ...document.warnings];
  const [first, ...rest] =
    complaints.length > 0
      ? complaints.map((complaint) => explainParserError(complaint, text))
      : findShapeProblems(document);
  if (first) return { problems: [first, ...rest] };
  try {
    return {
      value: document.toJS({ maxAliasCount }),
      offsetOf(path, part) {
        const steps = followPath(document, path);
        const { node, pair } = steps.at(-1) ?? {};
        const pointAtKey = part === "key" || steps.length <= path.length;
        return (pointAtKey ? getStartOffset(pair?.key) : undefined) ?? getStartOffset(node) ?? 0;
      },
    };
  } catch (thrown) {
    const blame = (pattern: RegExp, advice: Advice): Parsed => ({
      problems: [malformed(Math.max(0, text.search(pattern)), advice)],
    });
    return thrown instanceof ReferenceError
      ? blame(/(?<=[\s[{,])\*\S/, [`Aliases expand more than ${maxAliasCount} times.`, "Write the values out."])
      : blame(/<<:/, ["Only mappings can be merged with `<<`.", "Give it an alias of a mapping."]);
  }
}

/** Parses with the position of every node, and a cause for every fault. */
export function parseYamlInFull(text: string): Parsed {
  const documents = compose(text, false);
  if ("code" in documents) return { problems: [documents] };
  const [document, second] = documents;
  if (!second) return toParsed(document, text, MOST_ALIAS_USES);
  const advice: Advice = ["This file holds more than one YAML document.", "Remove the `---` line."];
  return { problems: [malformed(second.range[0], advice)] };
}

/** Tries the quick parser first: most documents are valid, and nobody asks where anything in them is. */
export function parseYaml(text: string): Parsed {
  const value = parseQuickly(text);
  if (value === undefined) return parseYamlInFull(text);
  let full: Parsed | undefined;
  return {
    value,
    offsetOf(path, part) {
      if (path.length === 0) return /^(?:\s+|#.*)*/.exec(text)?.[0].length ?? 0;
      full ??= parseYamlInFull(text);
      return "offsetOf" in full ? full.offsetOf(path, part) : 0;
    },
  };
}

/** For a file in another tool's format, which may hold several documents and merge keys. Empty documents do not count. */
export function parseYamlData(text: string): Several {
  const documents = compose(text, true);
  if ("code" in documents) return [{ problems: [documents] }];
  const all = documents.map((document) => toParsed(document, text, MOST_ALIAS_USES_IN_DATA));
  const [first = EMPTY, ...rest] = all.filter((parsed) => "problems" in parsed || parsed.value !== null);
  return [first, ...rest];
}

export const readYamlValue = createValueReader(parseYaml);
