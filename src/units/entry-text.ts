import { readJsonValue } from "../io/documents/json.js";
import { isBlank, toLines } from "../io/documents/text.js";
import { toDottedKey } from "../io/documents/toml.js";
import { canonicalJson, compare, isRecord, setOwn, valueAt, type Path } from "../io/documents/values.js";
import { mapSides, pickChangedSide, type Hunk, type Sides } from "./merge/three-way.js";

/** These keys come first, as people write them. The order is part of the bases' hashes, so it must not change. */
const LEADING_KEYS = ["matcher", "type", "command", "url", "args"];
const rank = (key: string) => (LEADING_KEYS.includes(key) ? LEADING_KEYS.indexOf(key) : LEADING_KEYS.length);
const compareKeys = (a: string, b: string) => rank(a) - rank(b) || compare(a, b);

const KEY = /[\w-]+|"(?:[^"\\]|\\.)*"/g;
const LINE = new RegExp(`^((?:${KEY.source})(?:\\.(?:${KEY.source}))*) *= *(.*)$`);

function listLeaves(value: unknown, path: Path = []): [Path, unknown][] {
  if (!isRecord(value) || Object.keys(value).length === 0) return [[path, value]];
  return Object.keys(value)
    .sort(compareKeys)
    .flatMap((key) => listLeaves(value[key], [...path, key]));
}

function formatLeaf([path, value]: [Path, unknown]): string {
  const json = canonicalJson(value).replace(/,\n */g, ", ").replace(/\n */g, "");
  return path.length === 0 ? `${json}\n` : `${toDottedKey(path)} = ${json}\n`;
}

/**
 * An entry's value as text, with one line for each key: `env.MODE = "ro"`. Equal values give equal text, so whatever
 * works on a unit's lines works on an entry's keys.
 */
export const formatEntry = (value: unknown): string => listLeaves(value).map(formatLeaf).join("");

/** The value that such text stands for, or the number of the first line that does not fit. */
export function parseEntry(text: string): { value: unknown } | { line: number } {
  const whole = readJsonValue(text);
  if (whole !== undefined) return { value: whole };
  const root = {};
  for (const [index, line] of toLines(text).entries()) {
    if (isBlank(line)) continue;
    const [, keys = "", json = ""] = LINE.exec(line.trim()) ?? [];
    const path = Array.from(keys.matchAll(KEY), ([key]) => (key.startsWith('"') ? String(readJsonValue(key)) : key));
    const value = readJsonValue(json);
    let parent: unknown = root;
    for (const [depth, key] of path.entries()) {
      const present = valueAt(parent, [key]);
      const wanted = depth === path.length - 1 ? value : {};
      if (present === undefined && isRecord(parent)) setOwn(parent, key, wanted);
      else if (!isRecord(present) || !isRecord(wanted) || Object.keys(wanted).length > 0) return { line: index + 1 };
      parent = valueAt(parent, [key]);
    }
    if (value === undefined) return { line: index + 1 };
  }
  return { value: root };
}

export function entryValue(text: string): unknown {
  const read = parseEntry(text);
  return "value" in read ? read.value : undefined;
}

function mergeByKey(sides: Sides, isClean: (line: Sides) => boolean): Hunk[] {
  const lines = mapSides(
    sides,
    (text) => new Map(toLines(text).map((line) => [LINE.exec(line)?.[1] ?? "", `${line}\n`])),
  );
  return [...new Set([...lines.theirs.keys(), ...lines.ours.keys()])].map((key) => {
    const line = mapSides(lines, (side) => side.get(key) ?? "");
    return line.ours === line.theirs || isClean(line) ? { text: pickChangedSide(line) } : line;
  });
}

/** Only a key that both sides changed is a conflict. */
export const mergeEntry = (sides: Sides): Hunk[] =>
  mergeByKey(sides, ({ base, ours, theirs }) => base === ours || base === theirs);

/** With no base, each key that differs is a conflict. */
export const compareEntries = (sides: Sides): Hunk[] => mergeByKey(sides, () => false);
