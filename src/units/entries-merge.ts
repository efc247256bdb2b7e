import { pickEntryFormat } from "./entries.js";
import type { UnitEdit } from "./format.js";
import { mergeByLine, toConflict, type MergedFile } from "./merge/merge-text.js";
import { cleanText, mapSides, type Sides } from "./merge/three-way.js";

const toEdit = (text: string | undefined): UnitEdit =>
  text === undefined ? { kind: "remove" } : { kind: "write", content: { text } };

/**
 * Merges a managed JSON or TOML file, or its base. The entries that theirs changed are merged by key, and the rest of the
 * file by line. If the rest conflicts, the whole file is merged by line. Refuses a side that does not parse.
 */
export function mergeEntryFile(file: string, saved: Sides): MergedFile {
  const format = pickEntryFormat(file);
  const entries = mapSides(saved, (text) => format.read(text, file));
  const getTexts = (key: string) => mapSides(entries, (side) => side.get(key)?.text);
  const keys = new Set([...entries.theirs.keys(), ...entries.base.keys()]);
  const changed = [...keys].filter((key) => getTexts(key).theirs !== getTexts(key).base);

  const merged = new Map<string, UnitEdit>();
  for (const key of changed) {
    const { base = "", ours, theirs } = getTexts(key);
    if (ours === (base || undefined) || ours === theirs) merged.set(key, toEdit(theirs));
    else {
      const text =
        ours === undefined || theirs === undefined ? undefined : cleanText(format.merge({ base, ours, theirs }));
      if (text === undefined || format.flaw(text)) return toConflict(saved);
      merged.set(key, toEdit(format.normalise(text)));
    }
  }

  const splice = (text: string, edits: ReadonlyMap<string, UnitEdit>) => format.splice(text, edits, [], file) ?? "";
  const withEntriesFrom = (side: keyof Sides, text: string) =>
    splice(text, new Map(changed.map((key) => [key, toEdit(getTexts(key)[side])])));
  const scaffolding = mapSides(saved, (text) => new Set(format.scaffolding?.(text)));
  const isGone = (name: string) => scaffolding.base.has(name) && !scaffolding.theirs.has(name);

  const undone = withEntriesFrom("base", saved.theirs);
  const theirs = format.withoutScaffolding?.(undone, (name) => !scaffolding.base.has(name)) ?? undone;
  // An entry that was taken out and put back has moved, which is no change of theirs.
  const redone = withEntriesFrom("theirs", saved.base);
  const changesOnlyEntries = format.withoutScaffolding?.(redone, isGone) === saved.theirs;
  const rest = changesOnlyEntries ? { text: saved.ours, isClean: true } : mergeByLine({ ...saved, theirs });
  if (!rest.isClean) return mergeByLine(saved);
  const text = splice(rest.text, merged);
  return { text: format.withoutScaffolding?.(text, isGone) ?? text, isClean: true };
}
