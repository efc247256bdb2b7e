import { createScanner, findNodeAtLocation, parseTree, visit, type Node } from "jsonc-parser";
import { JSONC } from "./json.js";
import { applySplices, deletion, findLineStart, getMargin, insertion, measureMatch, type Splice } from "./splices.js";
import { detectLineEnding, getBom, isBlank, withoutBom } from "./text.js";
import { isList, isRecord, nestUnder, toNewValue, type ValueEdit } from "./values.js";

const LINE_WIDTH = 80;

interface Style {
  /** One level of indentation. Undefined keeps a value on one line. */
  readonly step: string | undefined;
  readonly lineEnding: string;
}

const getEnd = ({ offset, length }: Node) => offset + length;

/** The whole `"key": value` for a value in an object, and any other node as it is. */
const withKey = (node: Node) => (node.parent?.type === "property" ? node.parent : node);

/** `value` as Prettier would lay it out, where `used` columns of its first line are taken. */
function layOut(value: unknown, style: Style, margin: string, used: number): string {
  if (!isList(value) && !isRecord(value)) return JSON.stringify(value);
  const inner = margin + (style.step ?? "");
  const pairs = Object.entries(value);
  const items = pairs.map(([key, item], index) => {
    const label = isList(value) ? "" : `${JSON.stringify(key)}: `;
    return label + layOut(item, style, inner, inner.length + label.length + Number(index < pairs.length - 1));
  });
  const [open, close] = isList(value) ? ["[", "]"] : ["{", "}"];
  const line = open + items.join(", ") + close;
  const fits = isList(value) && !/[\r\n]/.test(line) && used + line.length <= LINE_WIDTH;
  if (fits || items.length === 0 || style.step === undefined) return line;
  return open + items.map((item) => style.lineEnding + inner + item).join(",") + style.lineEnding + margin + close;
}

/** The offset of the comma that follows `node`, if one does. */
function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEnd(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The offset past the comments that follow `offset` on its line. */
const skipComments = (text: string, offset: number) =>
  offset + measureMatch(/^(?:[ \t]*\/\*[^]*?\*\/)*(?:[ \t]*\/\/.*|[ \t]*(?=[\r\n]))?/, text.slice(offset));

const startsLine = (text: string, offset: number) => isBlank(text.slice(findLineStart(text, offset), offset));

/** The comments inside `node`, which must outlive it when it is replaced or removed. */
function listComments(text: string, node: Node): string[] {
  const comments: string[] = [];
  const inside = text.slice(node.offset, getEnd(node));
  const source = node.type === "property" ? `{${inside}}` : inside;
  visit(source, { onComment: (offset, length) => void comments.push(source.slice(offset, offset + length)) });
  return comments;
}

function append(text: string, parent: Node, key: string | undefined, value: unknown, style: Style): Splice[] {
  const last = parent.children?.at(-1);
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const outer = getMargin(text, parent.offset);
  if (last && !startsLine(text, last.offset))
    return [insertion(getEnd(last), `, ${label}${layOut(value, { ...style, step: undefined }, "", 0)}`)];
  const margin = last ? getMargin(text, last.offset) : outer + (style.step ?? "");
  const line = style.lineEnding + margin + label + layOut(value, style, margin, margin.length + label.length);
  if (!last) {
    const inside = text.slice(parent.offset + 1, getEnd(parent) - 1);
    const used = inside.trimEnd().length;
    const closesOnOwnLine = /[\r\n]/.test(inside.slice(used));
    return [insertion(parent.offset + 1 + used, closesOnOwnLine ? line : line + style.lineEnding + outer)];
  }
  const comma = findCommaAfter(text, last);
  if (comma !== undefined) return [insertion(skipComments(text, comma + 1), `${line},`)];
  const at = skipComments(text, getEnd(last));
  return at === getEnd(last) ? [insertion(at, `,${line}`)] : [insertion(getEnd(last), ","), insertion(at, line)];
}

function remove(text: string, node: Node, style: Style): Splice[] {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = findCommaAfter(text, node) ?? (previous && findCommaAfter(text, previous));
  const commas = comma === undefined ? [] : [deletion(comma, comma + 1)];
  const gap = style.lineEnding + getMargin(text, node.offset);
  const comments = listComments(text, node);
  const isFollowed = !/^[ \t]*,?[ \t]*(?:[\r\n]|$)/.test(text.slice(getEnd(node)));
  if (comments.length > 0)
    return [{ from: node.offset, to: getEnd(node), text: comments.join(gap) + (isFollowed ? gap : "") }, ...commas];
  if (node.parent && siblings.length === 1) {
    const around = text.slice(node.parent.offset + 1, node.offset) + text.slice(getEnd(node), getEnd(node.parent) - 1);
    if (/^\s*,?\s*$/.test(around)) return [deletion(node.parent.offset + 1, getEnd(node.parent) - 1)];
  }
  // The space before the node goes too, unless what follows on its line would then land in a comment.
  const from = isFollowed && startsLine(text, node.offset) ? node.offset : text.slice(0, node.offset).trimEnd().length;
  return [deletion(from, getEnd(node)), ...commas];
}

function replace(text: string, node: Node, value: unknown, style: Style): Splice[] {
  const holder = withKey(node);
  const margin = getMargin(text, holder.offset);
  const used = node.offset - findLineStart(text, node.offset) + Number(findCommaAfter(text, node) !== undefined);
  const fitting = startsLine(text, holder.offset) ? style : { ...style, step: undefined };
  const comments = listComments(text, node).map((comment) => comment + style.lineEnding + margin);
  const before = comments.join("") + text.slice(holder.offset, node.offset);
  return [{ from: holder.offset, to: getEnd(node), text: before + layOut(value, fitting, margin, used) }];
}

function toSplices(text: string, root: Node, edit: ValueEdit, style: Style): Splice[] {
  const depth = edit.path.findLastIndex((_key, index) => findNodeAtLocation(root, edit.path.slice(0, index + 1))) + 1;
  const node = findNodeAtLocation(root, edit.path.slice(0, depth)) ?? root;
  const [missingKey, ...rest] = edit.path.slice(depth);
  if (edit.kind === "remove") return missingKey === undefined ? remove(text, withKey(node), style) : [];
  if (missingKey !== undefined) {
    const value = nestUnder(rest, toNewValue(edit));
    return node.type === "object" ? append(text, node, String(missingKey), value, style) : [];
  }
  if (edit.kind === "set") return replace(text, node, edit.value, style);
  return node.type === "array" ? append(text, node, undefined, edit.value, style) : [];
}

/** Edits JSON or JSONC by replacing ranges of its source. No comment is dropped. The caller parses the result to confirm it. */
export function spliceJson(saved: string, edit: ValueEdit): string {
  const text = withoutBom(saved);
  const root = parseTree(text, [], JSONC);
  const first = root?.children?.[0];
  const step = (first && startsLine(text, first.offset) && getMargin(text, first.offset)) || "  ";
  const style = { step, lineEnding: detectLineEnding(text) };
  if (!root) return spliceJson(`${saved}${/[^\r\n]$/.test(text) ? style.lineEnding : ""}{}${style.lineEnding}`, edit);
  return getBom(saved) + applySplices(text, toSplices(text, root, edit, style));
}
