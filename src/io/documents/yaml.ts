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
import { MOST_LEVELS, tooDeep, valueBy, type Parsed, type Several, type SyntaxProblem } from "./syntax.js";
import type { Path } from "./values.js";
import { getStartOffset, malformed, parserProblem, shapeProblems, type Advice } from "./yaml-problems.js";
import { quickValue } from "./yaml-quick.js";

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
        return (pointAtKey ? getStartOffset(pair?.key) : undefined) ?? getStartOffset(node) ?? 0;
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
    offsetOf(path, part) {
      if (path.length === 0) return /^(?:\s+|#.*)*/.exec(text)?.[0].length ?? 0;
      return "offsetOf" in (full ??= parseYamlInFull(text)) ? full.offsetOf(path, part) : 0;
    },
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

export const yamlValue = valueBy(parseYaml);
