import type { AST } from "toml-eslint-parser";
import { applySplices, deleteLines, findLineEnd, getMargin, insertion, measureMatch, type Splice } from "./splices.js";
import { detectLineEnding, getBom, withoutBom } from "./text.js";
import { inlineToml, parseTomlParts, startsWithPath, toDottedKey, type TomlPart } from "./toml.js";
import { isRecord, sameValue, type Path, type ValueEdit } from "./values.js";

type Parts = ReturnType<typeof parseTomlParts>;

const formatPair = (path: Path, value: unknown) => `${toDottedKey(path)} = ${inlineToml(value)}`;

const listComments = (text: string, { comments }: Parts, from: number, to: number) =>
  comments.filter(({ range }) => range[0] >= from && range[1] <= to).map(({ range }) => text.slice(...range));

/** A table's node runs on to its last key, so the end of its header has to be searched for. */
const findHeaderEnd = (text: string, { key }: AST.TOMLTable) =>
  key.range[1] + measureMatch(/^[ \t]*\]+/, text.slice(key.range[1]));

/** The range of a pair in an inline table, with the comma that parts it from a neighbour. */
function findInlineRange({ body, range }: AST.TOMLInlineTable, node: TomlPart["node"]): [from: number, to: number] {
  const index = body.findIndex((pair) => pair === node);
  const previous = body[index - 1];
  const next = body[index + 1];
  if (next) return [node.range[0], next.range[0]];
  return previous ? [previous.range[1], node.range[1]] : [range[0] + 1, range[1] - 1];
}

function removePart(text: string, document: Parts, { node, inline }: TomlPart): Splice {
  const ending = detectLineEnding(text);
  if (inline) {
    const [from, to] = findInlineRange(inline, node);
    const comments = listComments(text, document, from, to);
    return { from, to, text: comments.map((comment) => comment + ending).join("") };
  }
  const from = node.range[0];
  const to = findLineEnd(text, node.type === "TOMLTable" ? findHeaderEnd(text, node) : node.range[1]);
  const comments = listComments(text, document, from, to);
  if (comments.length > 0) return { from, to, text: comments.join(ending + getMargin(text, from)) };
  const lines = deleteLines(text, from, to);
  if (node.type !== "TOMLTable") return lines;
  // A table takes the blank line that came with it.
  if (lines.from === 0) return { ...lines, to: lines.to + measureMatch(/^\r?\n/, text.slice(lines.to)) };
  return { ...lines, from: lines.from - measureMatch(/\r?\n$/, text.slice(0, lines.from)) };
}

/** Removes one part at a time and from the end, since neighbours share the space between them. */
function withoutPath(text: string, path: Path): string {
  const document = parseTomlParts(text);
  const removed = document.parts.filter((part) => startsWithPath(part.path, path));
  const last = removed.findLast(({ inline }) => !inline || !removed.some(({ node }) => node === inline.parent));
  return last ? withoutPath(applySplices(text, [removePart(text, document, last)]), path) : text;
}

function withTable(text: string, path: Path, table: Record<string, unknown>): string {
  const ending = detectLineEnding(text);
  const pairs = Object.entries(table).map(([key, value]) => formatPair([key], value));
  const lines = [`[${toDottedKey(path)}]`, ...pairs].join(ending);
  if (text === "") return lines + ending;
  return text.endsWith("\n") ? text + ending + lines + ending : text + ending + ending + lines;
}

const isTopLevelPair = ({ node }: TomlPart) => node.type === "TOMLKeyValue" && node.parent.type === "TOMLTopLevelTable";

function withValue(text: string, path: Path, value: unknown): string {
  const document = parseTomlParts(text);
  const ending = detectLineEnding(text);
  const above = document.parts
    .filter((part) => startsWithPath(path, part.path))
    .sort((a, b) => b.path.length - a.path.length)[0];
  const node = above?.node;
  const rest = path.slice(above?.path.length);

  if (node?.type === "TOMLKeyValue" && rest.length === 0) {
    const [from, to] = node.value.range;
    const gap = ending + getMargin(text, node.range[0]);
    const comments = listComments(text, document, from, to).map((comment) => comment + gap);
    return applySplices(text, [insertion(node.range[0], comments.join("")), { from, to, text: inlineToml(value) }]);
  }
  if (document.parts.some((part) => startsWithPath(part.path, path)))
    return withValue(withoutPath(text, path), path, value);
  if (node?.type === "TOMLKeyValue") {
    if (node.value.type !== "TOMLInlineTable") return text;
    const end = node.value.body.at(-1)?.range[1];
    const pair = formatPair(rest, value);
    const splice = end === undefined ? insertion(node.value.range[0] + 1, ` ${pair} `) : insertion(end, `, ${pair}`);
    return applySplices(text, [splice]);
  }

  if (isRecord(value) && path.length <= 2) return withTable(text, path, value);
  // A table that dotted keys have begun cannot get a header, so the new key joins them.
  const sharesTable = (other: Path) => startsWithPath(other, path.slice(0, Math.min(2, path.length - 1)));
  const sibling = document.parts.findLast((part) => isTopLevelPair(part) && sharesTable(part.path));
  const after = node ? (node.body.at(-1) ?? node) : sibling?.node;
  // Dotted keys cannot add to a table that only a deeper header implies.
  const next = path.slice(0, (above?.path.length ?? 0) + 1);
  const isImplied = document.parts.find((part) => startsWithPath(part.path, next))?.node.type === "TOMLTable";
  if (after && !isImplied) {
    const line = ending + getMargin(text, after.range[0]) + formatPair(rest, value);
    return applySplices(text, [insertion(findLineEnd(text, after.range[1]), line)]);
  }
  if (path.length > 1) return withTable(text, path.slice(0, -1), { [String(path.at(-1))]: value });
  return formatPair(path, value) + ending + text;
}

/** Sets or removes a key by replacing ranges of the source. No comment is dropped. The caller parses the result to confirm it. */
export function spliceToml(saved: string, edit: ValueEdit): string {
  const text = withoutBom(saved);
  if (edit.kind === "append") return saved;
  return getBom(saved) + (edit.kind === "set" ? withValue(text, edit.path, edit.value) : withoutPath(text, edit.path));
}

/** The tables that have a header. The others are only implied by their children, and go with them. */
export const listTomlHeaders = (saved: string): Path[] =>
  parseTomlParts(withoutBom(saved)).parts.flatMap(({ node, path }) => (node.type === "TOMLTable" ? [path] : []));

/** Removes a table's header if no key stands under it. Its sub-tables stay. */
export function withoutBareHeader(saved: string, path: Path): string {
  const text = withoutBom(saved);
  const document = parseTomlParts(text);
  const header = document.parts.find(
    (part) => part.node.type === "TOMLTable" && part.node.body.length === 0 && sameValue(part.path, path),
  );
  return header ? getBom(saved) + applySplices(text, [removePart(text, document, header)]) : saved;
}
