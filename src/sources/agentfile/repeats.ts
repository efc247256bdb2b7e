import { getBom, splitSavedLines, withFinalNewline } from "../../io/documents/text.js";
import { diffValues, isList, sameValue, valueAt, type Path } from "../../io/documents/values.js";
import { spliceYaml } from "../../io/documents/yaml-splice.js";
import { readYamlValue } from "../../io/documents/yaml.js";
import { collisionKey, normalisePath } from "../../io/tree/tree.js";
import { mergeValues, type ValueRules } from "../../units/merge/values.js";
import { diffLists, identity, keepsNewComments } from "./merge.js";

export interface Unrepeated {
  readonly text: string;
  /** No entry had a value or a comment that the result lacks. */
  readonly isLossless: boolean;
}

/**
 * Makes one entry of all those in `list` that have the same `field` as the one at `index`. It has each one's fields, and
 * stands in the first one's place. Where they disagree, `winner` decides.
 */
export function mergeRepeatedEntries(
  saved: string,
  { list, index, field }: { list: Path; index: number; field: string },
  winner: "earlier" | "later",
): Unrepeated | undefined {
  const entries = valueAt(readYamlValue(saved), list);
  if (!isList(entries)) return undefined;
  const names = entries.map((entry) => String(valueAt(entry, [field])));
  const keys = field === "path" ? names.map((name) => collisionKey(normalisePath(name))) : names;
  const [first, ...others] = [...keys.keys()].filter((at) => keys[at] === keys[index]);
  if (first === undefined) return undefined;

  const clashes: Path[] = [];
  const rules: ValueRules = {
    identity,
    chooseOnClash({ ours, theirs }, path) {
      // Two people declined the same thing on different days.
      if (path.at(-1) !== "declined_at") clashes.push(path);
      return winner === "earlier" ? ours : theirs;
    },
  };
  const merged = others.reduce(
    (ours, at) => mergeValues({ base: undefined, ours, theirs: entries[at] }, rules),
    entries[first],
  );
  const text = [
    ...others.toReversed().map((at) => ({ kind: "remove", path: [...list, at] }) as const),
    ...diffValues(entries[first], merged, [...list, first], diffLists),
  ].reduce((edited, edit) => spliceYaml(edited, [edit]), saved);
  // An anchor or an alias can make an edit mean something else.
  if (!sameValue([valueAt(readYamlValue(text), [...list, first])], [merged])) return undefined;
  return { text, isLossless: clashes.length === 0 && keepsNewComments({ base: "", ours: saved, theirs: "" }, text) };
}

/** Where the top-level list that starts on `line` has started before, moves its items to the end of that earlier one. */
export function joinRepeatedList(saved: string, line: number): string | undefined {
  const lines = splitSavedLines(withFinalNewline(saved));
  const key = /^(\w+):\s*$/.exec(lines[line - 1] ?? "")?.[1];
  const earlier = lines.findIndex((each) => each.startsWith(`${key}:`));
  if (key === undefined || earlier === line - 1) return undefined;
  function findEnd(start: number): number {
    const next = lines.findIndex((each, at) => at > start && /^[^\s#-]/.test(each));
    return lines.findLastIndex((each, at) => (next < 0 || at < next) && /^(?:\s+\S|[^\s#])/.test(each)) + 1;
  }
  const [firstEnd, secondEnd] = [findEnd(earlier), findEnd(line - 1)];
  const [first, items] = [lines.slice(earlier, firstEnd), lines.slice(line, secondEnd)];
  const read = (block: readonly (string | undefined)[]) => valueAt(readYamlValue(block.join("")), [key]);
  const [before, added] = [read(first), read([lines[line - 1], ...items])];
  if (!isList(before) || !isList(added) || !sameValue(read([...first, ...items]), [...before, ...added]))
    return undefined;
  const joined = [...lines.slice(0, firstEnd), ...items, ...lines.slice(firstEnd, line - 1), ...lines.slice(secondEnd)];
  return getBom(saved) + joined.join("");
}
