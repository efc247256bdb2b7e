import { findNodeAtLocation, getNodeValue, parseTree, visit, type Node, type ParseOptions } from "jsonc-parser";
import {
  createValueReader,
  duplicateKey,
  MOST_LEVELS,
  tooDeep,
  type FindOffset,
  type Parsed,
  type SyntaxProblem,
} from "./syntax.js";

/** Ends the recursive walk before a hostile document can overflow the stack. */
class TooDeep extends Error {}

function findSyntaxProblems(text: string, options: ParseOptions): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  const open: Set<string>[] = [];
  const begin = (offset: number) => {
    if (open.push(new Set()) <= MOST_LEVELS) return;
    problems.push(tooDeep(offset));
    throw new TooDeep();
  };
  const end = () => void open.pop();
  try {
    visit(
      text,
      {
        onObjectBegin: begin,
        onArrayBegin: begin,
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(key, offset, _length, _line, _column, path) {
          if (open.at(-1)?.has(key)) problems.push(duplicateKey("json-duplicate-key", offset, [...path(), key]));
          open.at(-1)?.add(key);
        },
        onError(_error, offset) {
          if (problems.at(-1)?.code === "json-malformed") return;
          const hint = "Look for a missing or extra comma, quote or bracket here.";
          problems.push({ code: "json-malformed", message: "This is not valid JSON.", hint, offset });
        },
      },
      options,
    );
  } catch (thrown) {
    if (!(thrown instanceof TooDeep)) throw thrown;
  }
  return problems;
}

function createOffsetFinder(text: string, options: ParseOptions): FindOffset {
  let root: Node | undefined;
  return (path, part) => {
    let node = (root ??= parseTree(text, [], options));
    for (const key of path) {
      const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(key) : String(key)]);
      if (!child) break;
      node = child;
    }
    return (part === "key" && node?.parent?.type === "property" ? node.parent.offset : node?.offset) ?? 0;
  };
}

function parseWith(text: string, options: ParseOptions, toValue: (text: string) => unknown): Parsed {
  const [first, ...rest] = findSyntaxProblems(text, options);
  return first ? { problems: [first, ...rest] } : { value: toValue(text), offsetOf: createOffsetFinder(text, options) };
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const parts: unknown[] = Object.values(value);
  return parts.reduce<number>((sum, part) => sum + countKeys(part), Array.isArray(value) ? 0 : parts.length);
}

/** How many keys valid JSON has, by its colons. Undefined if the JSON is nested too deep, which could fill the memory. */
function countWrittenKeys(text: string): number | undefined {
  let keys = 0;
  let level = 0;
  const marks = /"[^"\\]*(?:\\[^][^"\\]*)*"?|[:[\]{}]/g;
  while (level <= MOST_LEVELS && marks.test(text)) {
    const mark = text[marks.lastIndex - 1];
    if (mark === ":") keys++;
    else if (mark !== '"') level += mark === "[" || mark === "{" ? 1 : -1;
  }
  return level > MOST_LEVELS ? undefined : keys;
}

const STRICT: ParseOptions = { disallowComments: true };

/** The search for problems takes ten times as long as parsing, so it is made only where there is one. */
export function parseJson(text: string): Parsed {
  try {
    const written = countWrittenKeys(text);
    const value: unknown = written === undefined ? undefined : JSON.parse(text);
    // The counts differ if a key is written twice.
    if (countKeys(value) === written) return { value, offsetOf: createOffsetFinder(text, STRICT) };
  } catch {
    // The search below says where the problem is.
  }
  return parseWith(text, STRICT, JSON.parse);
}

export const JSONC: ParseOptions = { allowTrailingComma: true, allowEmptyContent: true };

/** JSON with comments and trailing commas. A document with no value is an empty object. */
export const parseJsonc = (text: string): Parsed =>
  parseWith(text, JSONC, () => {
    const root = parseTree(text, [], JSONC);
    return root ? getNodeValue(root) : {};
  });

export const readJsonValue = createValueReader(parseJson);

export const readJsoncValue = createValueReader(parseJsonc);
