import type { AST } from "toml-eslint-parser";
import { applySplices, endOfLine, insertion, linesDeletion, marginAt, type Splice } from "./splices.js";
import { bomOf, detectLineEnding } from "./text.js";
import { dottedKey, inlineToml, startsWithPath, tomlParts, type TomlPart } from "./toml.js";
import type { ValueEdit } from "./value-edits.js";
import { isRecord, sameValue, type Path } from "./values.js";

type Parts = ReturnType<typeof tomlParts>;

const pairLine = (path: Path, value: unknown) => `${dottedKey(path)} = ${inlineToml(value)}`;

const commentsIn = (text: string, { comments }: Parts, from: number, to: number) =>
  comments.filter(({ range }) => range[0] >= from && range[1] <= to).map(({ range }) => text.slice(...range));

/** Where a table's header ends. Its node runs on to its last key. */
const headerEnd = (text: string, { key }: AST.TOMLTable) =>
  key.range[1] + (/^[ \t]*\]+/.exec(text.slice(key.range[1]))?.[0].length ?? 0);

function removal(text: string, document: Parts, { node, inline }: TomlPart): Splice {
  const from = node.range[0];
  const to = node.type === "TOMLTable" ? headerEnd(text, node) : node.range[1];
  if (inline) {
    const index = inline.body.findIndex((pair) => pair === node);
    const previous = inline.body[index - 1];
    const next = inline.body[index + 1];
    const [start, end] = next
      ? [from, next.range[0]]
      : previous
        ? [previous.range[1], to]
        : [inline.range[0] + 1, inline.range[1] - 1];
    return {
      from: start,
      to: end,
      text: commentsIn(text, document, start, end)
        .map((comment) => comment + detectLineEnding(text))
        .join(""),
    };
  }
  const comments = commentsIn(text, document, from, endOfLine(text, to));
  if (comments.length > 0)
    return { from, to: endOfLine(text, to), text: comments.join(detectLineEnding(text) + marginAt(text, from)) };
  const lines = linesDeletion(text, from, to);
  if (node.type !== "TOMLTable") return lines;
  // A table takes the blank line that came with it.
  if (lines.from === 0) return { ...lines, to: lines.to + (/^\r?\n/.exec(text.slice(lines.to))?.[0].length ?? 0) };
  return { ...lines, from: lines.from - (/\r?\n$/.exec(text.slice(0, lines.from))?.[0].length ?? 0) };
}

/** One part at a time and from the end, since neighbours share the space between them. */
function without(text: string, path: Path): string {
  const document = tomlParts(text);
  const doomed = document.parts.filter((part) => startsWithPath(part.path, path));
  const last = doomed.findLast(({ inline }) => !inline || !doomed.some(({ node }) => node === inline.parent));
  return last ? without(applySplices(text, [removal(text, document, last)]), path) : text;
}

function withTable(text: string, path: Path, table: Record<string, unknown>): string {
  const ending = detectLineEnding(text);
  const lines = [`[${dottedKey(path)}]`, ...Object.entries(table).map(([key, value]) => pairLine([key], value))].join(
    ending,
  );
  if (text === "") return lines + ending;
  return text.endsWith("\n") ? text + ending + lines + ending : text + ending + ending + lines;
}

function withValue(text: string, path: Path, value: unknown): string {
  const document = tomlParts(text);
  const ending = detectLineEnding(text);
  const above = document.parts
    .filter((part) => startsWithPath(path, part.path))
    .sort((a, b) => b.path.length - a.path.length)[0];
  const { node } = above ?? {};
  const rest = path.slice(above?.path.length);

  if (node?.type === "TOMLKeyValue" && rest.length === 0) {
    const comments = commentsIn(text, document, ...node.value.range).map(
      (comment) => comment + ending + marginAt(text, node.range[0]),
    );
    const [from, to] = node.value.range;
    return applySplices(text, [insertion(node.range[0], comments.join("")), { from, to, text: inlineToml(value) }]);
  }
  if (document.parts.some((part) => startsWithPath(part.path, path)))
    return withValue(without(text, path), path, value);
  if (node?.type === "TOMLKeyValue") {
    if (node.value.type !== "TOMLInlineTable") return text;
    const end = node.value.body.at(-1)?.range[1];
    const pair = pairLine(rest, value);
    return applySplices(text, [
      end === undefined ? insertion(node.value.range[0] + 1, ` ${pair} `) : insertion(end, `, ${pair}`),
    ]);
  }

  if (isRecord(value) && path.length <= 2) return withTable(text, path, value);
  // A table that dotted keys have begun cannot get a header, so the new key joins them.
  const siblings = document.parts.filter(
    (part) => !part.inline && part.node.parent.type === "TOMLTopLevelTable" && part.node.type === "TOMLKeyValue",
  );
  const sibling = siblings.findLast(
    (part) =>
      path.length === 1 || startsWithPath(part.path, path.slice(0, -1)) || startsWithPath(part.path, path.slice(0, 2)),
  );
  const after = node ? (node.body.at(-1) ?? node) : sibling?.node;
  // Nor can dotted keys add to a table that only a deeper header implies.
  const next = path.slice(0, (above?.path.length ?? 0) + 1);
  const [first] = document.parts.filter((part) => startsWithPath(part.path, next));
  if (after && first?.node.type !== "TOMLTable")
    return applySplices(text, [
      insertion(endOfLine(text, after.range[1]), ending + marginAt(text, after.range[0]) + pairLine(rest, value)),
    ]);
  return path.length > 1
    ? withTable(text, path.slice(0, -1), { [String(path.at(-1))]: value })
    : pairLine(path, value) + ending + text;
}

/** Sets or removes a key by replacing ranges of the source. No comment is dropped. The caller parses the result to confirm it. */
export function spliceToml(saved: string, edit: ValueEdit): string {
  const text = saved.slice(bomOf(saved).length);
  if (edit.kind === "append") return saved;
  return bomOf(saved) + (edit.kind === "set" ? withValue(text, edit.path, edit.value) : without(text, edit.path));
}

/** The tables that have a header. The others are only implied by their children, and go with them. */
export const tomlHeaders = (saved: string): Path[] =>
  tomlParts(saved.slice(bomOf(saved).length)).parts.flatMap(({ node, path }) =>
    node.type === "TOMLTable" ? [path] : [],
  );

/** Removes a table's header if no key stands under it. Its sub-tables stay. */
export function withoutBareHeader(saved: string, path: Path): string {
  const text = saved.slice(bomOf(saved).length);
  const document = tomlParts(text);
  const header = document.parts.find(
    (part) => part.node.type === "TOMLTable" && part.node.body.length === 0 && sameValue(part.path, path),
  );
  return header ? bomOf(saved) + applySplices(text, [removal(text, document, header)]) : saved;
}
