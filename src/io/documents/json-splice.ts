import { createScanner, findNodeAtLocation, parseTree, visit, type Node } from "jsonc-parser";
import { JSONC } from "./json.js";
import { applySplices, deletion, insertion, lineStart, marginAt, type Splice } from "./splices.js";
import { bomOf, detectLineEnding, isBlank } from "./text.js";
import type { ValueEdit } from "./value-edits.js";
import { isList, isRecord, nested } from "./values.js";

const LINE_WIDTH = 80;

interface Style {
  /** One level of indentation. Undefined keeps a value on one line. */
  readonly step: string | undefined;
  readonly lineEnding: string;
}

const endOf = ({ offset, length }: Node) => offset + length;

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
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Past the comments that follow `offset` on its line. */
const afterComments = (text: string, offset: number) =>
  offset + (/^(?:[ \t]*\/\*[^]*?\*\/)*(?:[ \t]*\/\/.*|[ \t]*(?=[\r\n]))?/.exec(text.slice(offset))?.[0].length ?? 0);

const startsLine = (text: string, offset: number) => isBlank(text.slice(lineStart(text, offset), offset));

/** The comments inside `node`, each on a line of its own, to go before it once it is replaced or removed. */
function rescuedComments(text: string, node: Node): string[] {
  const comments: string[] = [];
  const inside = text.slice(node.offset, endOf(node));
  visit(node.type === "property" ? `{${inside}}` : inside, {
    onComment: (offset, length) =>
      void comments.push(inside.slice(offset - Number(node.type === "property")).slice(0, length)),
  });
  return comments;
}

function append(text: string, parent: Node, key: string | undefined, value: unknown, style: Style): Splice[] {
  const last = parent.children?.at(-1);
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const outer = marginAt(text, parent.offset);
  if (last && !startsLine(text, last.offset))
    return [insertion(endOf(last), `, ${label}${layOut(value, { ...style, step: undefined }, "", 0)}`)];
  const margin = last ? marginAt(text, last.offset) : outer + (style.step ?? "");
  const line = style.lineEnding + margin + label + layOut(value, style, margin, margin.length + label.length);
  if (!last) {
    const inside = text.slice(parent.offset + 1, endOf(parent) - 1);
    const at = parent.offset + 1 + inside.trimEnd().length;
    return [
      insertion(at, /[\r\n]/.test(inside.slice(inside.trimEnd().length)) ? line : line + style.lineEnding + outer),
    ];
  }
  const comma = commaAfter(text, last);
  if (comma !== undefined) return [insertion(afterComments(text, comma + 1), `${line},`)];
  const at = afterComments(text, endOf(last));
  return at === endOf(last) ? [insertion(at, `,${line}`)] : [insertion(endOf(last), ","), insertion(at, line)];
}

function remove(text: string, node: Node, style: Style): Splice[] {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const own = commaAfter(text, node);
  const comma = own ?? (previous && commaAfter(text, previous));
  const commas = comma === undefined ? [] : [deletion(comma, comma + 1)];
  const gap = style.lineEnding + marginAt(text, node.offset);
  const comments = rescuedComments(text, node);
  const isFollowed = !/^[ \t]*,?[ \t]*(?:[\r\n]|$)/.test(text.slice(endOf(node)));
  if (comments.length > 0) {
    return [{ from: node.offset, to: endOf(node), text: comments.join(gap) + (isFollowed ? gap : "") }, ...commas];
  }
  if (node.parent && siblings.length === 1) {
    const around = text.slice(node.parent.offset + 1, node.offset) + text.slice(endOf(node), endOf(node.parent) - 1);
    if (/^\s*,?\s*$/.test(around)) return [deletion(node.parent.offset + 1, endOf(node.parent) - 1)];
  }
  // The space before it goes too, unless what follows on its line would then land in a comment.
  const from = text.slice(0, node.offset).trimEnd().length;

  return [deletion(isFollowed && startsLine(text, node.offset) ? node.offset : from, endOf(node)), ...commas];
}

function replace(text: string, node: Node, value: unknown, style: Style): Splice[] {
  const holder = node.parent?.type === "property" ? node.parent : node;
  const margin = marginAt(text, holder.offset);
  const used = node.offset - lineStart(text, node.offset) + Number(commaAfter(text, node) !== undefined);
  const fitting = startsLine(text, holder.offset) ? style : { ...style, step: undefined };
  const comments = rescuedComments(text, node).map((comment) => comment + style.lineEnding + margin);
  const before = comments.join("") + text.slice(holder.offset, node.offset);
  return [{ from: holder.offset, to: endOf(node), text: before + layOut(value, fitting, margin, used) }];
}

/** Edits JSON or JSONC by replacing ranges of its source. No comment is dropped. The caller parses the result to confirm it. */
export function spliceJson(saved: string, edit: ValueEdit): string {
  const text = saved.slice(bomOf(saved).length);
  const root = parseTree(text, [], JSONC);
  const first = root?.children?.[0];
  const step = (first && startsLine(text, first.offset) && marginAt(text, first.offset)) || "  ";
  const style = { step, lineEnding: detectLineEnding(text) };
  if (!root) return spliceJson(`${saved}${/[^\r\n]$/.test(text) ? style.lineEnding : ""}{}${style.lineEnding}`, edit);

  const depth = edit.path.findLastIndex((_key, index) => findNodeAtLocation(root, edit.path.slice(0, index + 1))) + 1;
  const node = findNodeAtLocation(root, edit.path.slice(0, depth)) ?? root;
  const [key, ...rest] = edit.path.slice(depth);
  let splices: Splice[];
  if (edit.kind === "remove")
    splices = key === undefined ? remove(text, node.parent?.type === "property" ? node.parent : node, style) : [];
  else if (key !== undefined) {
    const value = nested(rest, edit.kind === "set" ? edit.value : [edit.value]);
    splices = node.type === "object" ? append(text, node, String(key), value, style) : [];
  } else if (edit.kind === "set") splices = replace(text, node, edit.value, style);
  else splices = node.type === "array" ? append(text, node, undefined, edit.value, style) : [];
  return bomOf(saved) + applySplices(text, splices);
}
