import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import {
  applySplices,
  beforeLineEnding,
  deletion,
  endOfLine,
  insertion,
  linesDeletion,
  lineStart,
  type Splice,
} from "./splices.js";
import { detectLineEnding } from "./text.js";
import type { ValueEdit } from "./value-edits.js";
import { nested, type Path } from "./values.js";
import { blockYaml, inlineYaml } from "./yaml-scalars.js";
import { stepsAlong, type YamlStep } from "./yaml.js";

function startOf(item: unknown): number {
  if (isPair(item)) return startOf(item.key);
  return isNode(item) ? (item.range?.[0] ?? 0) : 0;
}

/** Where the last value inside `item` ends. The parser's own range would take in the comments that follow. */
function endOf(item: unknown): number {
  if (isPair(item)) return endOf(item.value ?? item.key);
  if (isCollection(item) && !item.flow) return endOf(item.items.at(-1));
  return isNode(item) ? (item.range?.[1] ?? 0) : 0;
}

/** Where the line ends on which a value ends at `offset`. A block scalar's range takes that line's ending in. */
const lineEnd = (text: string, offset: number) => endOfLine(text, beforeLineEnding(text, offset));

const indentAt = (text: string, offset: number) => " ".repeat(offset - lineStart(text, offset));

/** The offset of the first `character` in a stretch between values, where only comments could hide one. */
function punctuation(text: string, from: number, to: number, character: string): number | undefined {
  const index = text
    .slice(from, to)
    .replace(/#.*/g, (comment) => " ".repeat(comment.length))
    .indexOf(character);
  return index < 0 ? undefined : from + index;
}

function linesAfter(text: string, offset: number, indent: string, lines: readonly string[]): Splice {
  return insertion(lineEnd(text, offset), lines.map((line) => detectLineEnding(text) + indent + line).join(""));
}

function appendInFlow(text: string, collection: YAMLMap | YAMLSeq, item: string): Splice[] {
  const last = collection.items.at(-1);
  if (last === undefined) return [insertion(startOf(collection) + 1, item)];
  const end = endOf(last);
  const close = endOf(collection) - 1;
  const before = text.slice(lineStart(text, startOf(last)), startOf(last));
  if (/\S/.test(before) || lineEnd(text, end) > close) return [insertion(end, `, ${item}`)];
  // One item a line: the new one gets a line too, and a comment stays beside the item that it describes.
  const comma = punctuation(text, end, close, ",");
  if (comma !== undefined) return [linesAfter(text, comma + 1, before, [`${item},`])];
  const line = linesAfter(text, end, before, [item]);
  return line.from === end ? [insertion(end, `,${line.text}`)] : [insertion(end, ","), line];
}

function appendItem(text: string, list: YAMLSeq, [parent, step]: (YamlStep | undefined)[], value: unknown): Splice[] {
  const last = list.items.at(-1);
  if (!list.flow) {
    const lines = isCollection(last) && last.flow ? [`- ${inlineYaml(value, true)}`] : blockYaml([value]);
    return [linesAfter(text, endOf(list), indentAt(text, startOf(list)), lines)];
  }
  const isBareEmpty = text.slice(startOf(list), endOf(list)) === "[]" && isMap(parent?.node) && !parent.node.flow;
  if (!isBareEmpty || step?.node !== list) return appendInFlow(text, list, inlineYaml(value, true));
  // `key: []` grows into a block list, whose items git can merge.
  const line = linesAfter(text, endOf(list), `${indentAt(text, startOf(step.pair))}  `, blockYaml([value]));
  const from = text.slice(0, startOf(list)).replace(/[ \t]+$/, "").length;
  return [deletion(from, endOf(list)), line];
}

function appendEntry(text: string, map: YAMLMap, keys: Path, value: unknown): Splice[] {
  const entry = nested(keys, value);
  if (map.flow) return appendInFlow(text, map, inlineYaml(entry, true).slice(2, -2));
  return [linesAfter(text, endOf(map), indentAt(text, startOf(map.items[0])), blockYaml(entry))];
}

/** Widens a deletion to its whole lines when nothing but a comment would be left on them. */
function wholeLines(text: string, from: number, to: number): Splice {
  const start = lineStart(text, from);
  const end = endOfLine(text, to);
  if (/\S/.test(text.slice(start, from)) || !/^\s*(?:#.*)?$/.test(text.slice(to, end))) return deletion(from, to);
  return linesDeletion(text, start, end);
}

function removeInFlow(text: string, list: YAMLMap | YAMLSeq, index: number): Splice[] {
  const previous = list.items[index - 1];
  const item = list.items[index];
  const next = list.items[index + 1];
  const comma = punctuation(text, endOf(item), next === undefined ? endOf(list) : startOf(next), ",");
  if (comma !== undefined) {
    return [wholeLines(text, startOf(item), comma + 1 + text.slice(comma + 1).search(/[^ ]|$/))];
  }
  const earlier = previous === undefined ? undefined : punctuation(text, endOf(previous), startOf(item), ",");
  if (earlier === undefined) return [wholeLines(text, startOf(item), endOf(item))];
  if (/^, *$/.test(text.slice(earlier, startOf(item)))) return [deletion(earlier, endOf(item))];
  return [deletion(earlier, earlier + 1), wholeLines(text, startOf(item), endOf(item))];
}

function removeItem(text: string, list: YAMLSeq, step: YamlStep | undefined, index: number): Splice[] {
  if (list.flow) return removeInFlow(text, list, index);
  const item = list.items[index];
  const dash = punctuation(text, index === 0 ? startOf(list) : endOf(list.items[index - 1]), startOf(item), "-");
  const lines = wholeLines(text, dash ?? startOf(item), beforeLineEnding(text, endOf(item)));
  if (list.items.length > 1) return [lines];
  const colon = punctuation(text, endOf(step?.pair?.key), startOf(list), ":") ?? 0;
  const afterKey = colon + (/^:(?: +&\S+)?/.exec(text.slice(colon))?.[0].length ?? 0);
  return afterKey === lines.from ? [{ ...lines, text: " []" }] : [insertion(afterKey, " []"), lines];
}

function removeEntry(text: string, map: YAMLMap, key: string): Splice[] {
  const index = map.items.findIndex((pair) => isScalar(pair.key) && String(pair.key.value) === key);
  if (index < 0) return [];
  if (map.flow) return removeInFlow(text, map, index);
  const [pair, next] = map.items.slice(index);
  const from = startOf(pair);
  const to = beforeLineEnding(text, endOf(pair));
  // The first key of a list's item shares its line with the dash.
  const followsDash = /\S/.test(text.slice(lineStart(text, from), from));
  return [followsDash && next ? deletion(from, startOf(next)) : wholeLines(text, from, to)];
}

function replacement(text: string, node: unknown, value: unknown): Splice {
  const from = startOf(node);
  const to = beforeLineEnding(text, endOf(node));
  const inline = inlineYaml(value, true);
  if (!isCollection(node) || node.flow) return { from, to, text: inline };
  // A block list may stand as far left as its key, and no other value may.
  const before = text.slice(0, from).trimEnd();
  const followsKey = /^[^#]*:$/.test(before.slice(lineStart(text, before.length)));
  return followsKey ? { from: before.length, to, text: ` ${inline}` } : { from, to, text: `  ${inline}` };
}

/**
 * Edits YAML by replacing ranges of its source, so every other byte stays. All of `edits` refer to `text` as it is now:
 * give several only if each sets a value that exists. The caller parses the result to confirm it.
 */
export function spliceYaml(text: string, edits: readonly ValueEdit[]): string {
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), { uniqueKeys: false });
  const splices = edits.flatMap((edit): Splice[] => {
    const path = edit.kind === "remove" ? edit.path.slice(0, -1) : edit.path;
    const steps = stepsAlong(document, path);
    const last = steps.at(-1)?.node;
    const node = isAlias(last) ? last.resolve(document) : last;
    if (edit.kind === "remove" && isMap(node)) return removeEntry(text, node, String(edit.path.at(-1)));
    if (edit.kind === "remove")
      return isSeq(node) ? removeItem(text, node, steps.at(-1), Number(edit.path.at(-1))) : [];
    const missing = path.slice(steps.length - 1);
    if (missing.length > 0) {
      return isMap(node) ? appendEntry(text, node, missing, edit.kind === "set" ? edit.value : [edit.value]) : [];
    }
    if (edit.kind === "set") return [replacement(text, last, edit.value)];
    return isSeq(node) ? appendItem(text, node, steps.slice(-2), edit.value) : [];
  });
  return applySplices(text, splices);
}
