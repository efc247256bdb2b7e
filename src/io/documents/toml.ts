import { ParseError, parseTOML, type AST } from "toml-eslint-parser";
import { refuse } from "../../findings/finding.js";
import { createValueReader, MOST_LEVELS, tooDeep, type Parsed } from "./syntax.js";
import { lineAt } from "./text.js";
import { isList, isRecord, setOwn, valueAt, type Path } from "./values.js";

/** A `[table]`, or a `key = value` at any depth of inline tables, with its whole path. */
export interface TomlPart {
  readonly path: Path;
  readonly node: AST.TOMLTable | AST.TOMLKeyValue;
  /** The inline table that holds the pair, if one does. */
  readonly inline?: AST.TOMLInlineTable;
}

const listKeys = ({ keys }: AST.TOMLKey) => keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));

function listPairs(pairs: readonly AST.TOMLKeyValue[], within: Path, inline?: AST.TOMLInlineTable): TomlPart[] {
  return pairs.flatMap((node) => {
    const path = [...within, ...listKeys(node.key)];
    const inner = node.value.type === "TOMLInlineTable" ? listPairs(node.value.body, path, node.value) : [];
    return [{ path, node, inline }, ...inner];
  });
}

/** The parts and comments in the order of the source. Throws on text that `parseToml` rejects. */
export function parseTomlParts(text: string): { parts: TomlPart[]; comments: readonly AST.Comment[] } {
  const { body, comments } = parseTOML(text, { tomlVersion: "1.1" });
  const parts = body[0].body.flatMap((node) =>
    node.type === "TOMLTable"
      ? [{ path: node.resolvedKey, node }, ...listPairs(node.body, node.resolvedKey)]
      : listPairs([node], []),
  );
  return { parts, comments };
}

export const startsWithPath = (path: Path, start: Path): boolean => start.every((key, depth) => path[depth] === key);

/** Dates, and numbers that JSON has no form for, count as their text. */
function toValue(node: AST.TOMLContentNode): unknown {
  if (node.type === "TOMLArray") return node.elements.map(toValue);
  if (node.type === "TOMLInlineTable") return toTable(listPairs(node.body, []));
  if ("datetime" in node) return node.datetime;
  return "number" in node && !Number.isFinite(node.value) ? node.number : node.value;
}

function toTable(parts: readonly TomlPart[]): unknown {
  const root = {};
  for (const { path, node } of parts.filter(({ inline }) => !inline)) {
    let parent: unknown = root;
    for (const [depth, key] of path.entries()) {
      const next = path[depth + 1];
      const value =
        next === undefined && node.type === "TOMLKeyValue" ? toValue(node.value) : typeof next === "number" ? [] : {};
      if ((isRecord(parent) || isList(parent)) && valueAt(parent, [key]) === undefined) setOwn(parent, key, value);
      parent = valueAt(parent, [key]);
    }
  }
  return root;
}

/** Matches each string and comment, finished or not. */
export const TOML_TEXTS =
  /"""(?:[^\\]|\\[^])*?(?:"{3,5}|$)|'''[^]*?(?:'{3,5}|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|#[^\n]*/;

/** Where brackets, or the dots of one key, alone pass the limit. The parser would fill the memory before it got there. */
function findTooDeep(text: string): number | undefined {
  let brackets = 0;
  let dots = 0;
  for (const { 0: mark, index } of text.matchAll(new RegExp(`${TOML_TEXTS.source}|[[\\]{}.=,\\n]`, "g"))) {
    if ("[]{}".includes(mark)) brackets += "[{".includes(mark) ? 1 : -1;
    else if (".=,\n".includes(mark)) dots = mark === "." ? dots + 1 : 0;
    if (Math.max(brackets, dots) >= MOST_LEVELS) return index;
  }
  return undefined;
}

export function parseToml(text: string): Parsed {
  try {
    const early = findTooDeep(text);
    const parts = early === undefined ? parseTomlParts(text).parts : [];
    const deep = early ?? parts.find(({ path }) => path.length > MOST_LEVELS)?.node.range[0];
    if (deep !== undefined) return { problems: [tooDeep(deep)] };
    const offsetOf = (wanted: Path) => parts.find(({ path }) => startsWithPath(path, wanted))?.node.range[0] ?? 0;
    return { value: toTable(parts), offsetOf };
  } catch (thrown) {
    if (thrown instanceof RangeError) return { problems: [tooDeep(0)] };
    if (!(thrown instanceof ParseError)) throw thrown;
    const hint = "Look for a missing quote or bracket here, or a key or table that appears twice.";
    return { problems: [{ code: "toml-malformed", message: "This is not valid TOML.", hint, offset: thrown.index }] };
  }
}

/** TOML ends a line with LF or CRLF, and its readers reject a CR by itself. */
export function refuseLoneReturn(saved: string, file: string): void {
  const offset = saved.search(/\r(?!\n)/);
  if (offset < 0) return;
  refuse("toml-malformed", "This line ends in a carriage return alone, which TOML does not allow.", {
    file,
    line: lineAt(saved, offset),
    column: offset - saved.lastIndexOf("\n", offset),
    hint: "Save the file with LF or CRLF line endings.",
  });
}

export const readTomlValue = createValueReader(parseToml);

const toTomlString = (text: string) => JSON.stringify(text).replaceAll("\u007f", "\\u007f");

export const toDottedKey = (path: Path): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : toTomlString(String(key)))).join(".");

/** `value` as TOML 1.0 on one line. */
export function inlineToml(value: unknown): string {
  if (typeof value === "string") return toTomlString(value);
  if (isList(value)) return `[${value.map(inlineToml).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value ?? "");
  const pairs = Object.entries(value).map(([key, item]) => `${toDottedKey([key])} = ${inlineToml(item)}`);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

/** Between triple quotes, only a run of three or more quotes needs its escapes. */
const unescapeQuotes = (escaped: string) =>
  escaped.replace(/(?:\\\\)|(?:\\")+/g, (run) => (/^(?:\\"){1,2}$/.test(run) ? '"'.repeat(run.length / 2) : run));

/** Text over several lines, so that it can be read, edited and merged by line. */
export function multilineToml(text: string): string {
  const lines = text.split("\n").map((line) => unescapeQuotes(toTomlString(line).slice(1, -1)));
  return `"""\n${lines.join("\n")}"""`;
}
