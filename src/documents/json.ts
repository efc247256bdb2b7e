import { findNodeAtLocation, parseTree, visit, type Node } from "jsonc-parser";
import { duplicateKey, MOST_LEVELS, tooDeep, type OffsetOf, type Parsed, type SyntaxProblem } from "./syntax.js";

/** Ends the recursive walk before a hostile document can overflow the stack. */
class TooDeep extends Error {}

function syntaxProblems(text: string): SyntaxProblem[] {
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
      { disallowComments: true },
    );
  } catch (thrown) {
    if (!(thrown instanceof TooDeep)) throw thrown;
  }
  return problems;
}

export function parseJson(text: string): Parsed {
  const [first, ...rest] = syntaxProblems(text);
  if (first) return { problems: [first, ...rest] };
  let root: Node | undefined;
  const offsetOf: OffsetOf = (path, part) => {
    let node = (root ??= parseTree(text));
    for (const key of path) {
      const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(key) : String(key)]);
      if (!child) break;
      node = child;
    }
    return (part === "key" && node?.parent?.type === "property" ? node.parent.offset : node?.offset) ?? 0;
  };
  return { value: JSON.parse(text), offsetOf };
}
