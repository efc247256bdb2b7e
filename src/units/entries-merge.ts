import { pickEntryFormat } from "./entries.js";
import type { UnitEdit } from "./format.js";
import { asConflict, mergeByLine, type MergedFile } from "./merge/merged-file.js";
import { cleanText, mapSides, type Sides } from "./merge/three-way.js";

/**
 * Merges a JSON or TOML host, or its base. The entries that theirs changed are merged by key, and the rest of the file by
 * line. Where that does not settle it, all of it is merged by line. Refuses a side that does not parse.
 */
export function mergeEntryFile(file: string, saved: Sides): MergedFile {
  const host = pickEntryFormat(file);
  const entries = mapSides(saved, (text) => host.read(text, file));
  const textsOf = (key: string) => mapSides(entries, (side) => side.get(key)?.text);
  const editTo = (text: string | undefined): UnitEdit =>
    text === undefined ? { kind: "remove" } : { kind: "write", content: { text } };
  const changed = [...new Set([...entries.theirs.keys(), ...entries.base.keys()])].filter(
    (key) => textsOf(key).theirs !== textsOf(key).base,
  );

  const merged = new Map<string, UnitEdit>();
  for (const key of changed) {
    const { base = "", ours, theirs } = textsOf(key);
    if (ours === (base || undefined) || ours === theirs) merged.set(key, editTo(theirs));
    else {
      const text =
        ours === undefined || theirs === undefined ? undefined : cleanText(host.merge({ base, ours, theirs }));
      if (text === undefined || host.flaw(text)) return asConflict(saved);
      merged.set(key, editTo(host.normalise(text)));
    }
  }

  const scaffolding = mapSides(saved, (text) => new Set(host.scaffolding?.(text)));
  const undone =
    host.splice(saved.theirs, new Map(changed.map((key) => [key, editTo(textsOf(key).base)])), [], file) ?? "";
  const theirs = host.withoutScaffolding?.(undone, (name) => !scaffolding.base.has(name)) ?? undone;
  // An entry that was taken out and put back has moved, which is no change of theirs.
  const redone =
    host.splice(saved.base, new Map(changed.map((key) => [key, editTo(textsOf(key).theirs)])), [], file) ?? "";
  const isGone = (name: string) => scaffolding.base.has(name) && !scaffolding.theirs.has(name);
  const onlyEntries = host.withoutScaffolding?.(redone, isGone) === saved.theirs;
  const rest = onlyEntries ? { text: saved.ours, isClean: true } : mergeByLine({ ...saved, theirs });
  if (!rest.isClean) return mergeByLine(saved);
  const text = host.splice(rest.text, merged, [], file) ?? "";
  return { text: host.withoutScaffolding?.(text, isGone) ?? text, isClean: true };
}
