import { unlessRefused } from "../../findings/finding.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { withFinalNewline } from "../../io/documents/text.js";
import {
  compare,
  diffValues,
  isRecord,
  sameValue,
  toPointer,
  type Path,
  type ValueEdit,
} from "../../io/documents/values.js";
import { spliceYaml } from "../../io/documents/yaml-splice.js";
import { readYamlValue } from "../../io/documents/yaml.js";
import { mergeText, toConflict, type MergedFile } from "../../units/merge/merge-text.js";
import { joinHunks, mapSides, type Sides } from "../../units/merge/three-way.js";
import { indexItems, mergeValues } from "../../units/merge/values.js";
import { AGENTFILE } from "./format.js";

/** A fragment is known by its id, a library by its name, a scope by its path, and an override by what it names. */
export function identity(item: unknown, path: Path): string | undefined {
  if (path.includes("params")) return undefined;
  if (typeof item === "string") return item;
  return isRecord(item) ? JSON.stringify(item.name ?? [item.id, item.path, item.file, item.region_id]) : undefined;
}

/** The edits that give one list the items of another, their order aside. Each edit assumes that those before it were made. */
export function diffLists(from: unknown, to: unknown, path: Path): ValueEdit[] | undefined {
  const present = indexItems(from, path, identity);
  const wanted = indexItems(to, path, identity);
  if (!present || !wanted) return undefined;
  const added = [...wanted].filter(([key]) => !present.has(key));
  const byItem = [...present].map(([key, item], index) =>
    diffValues(item, wanted.get(key), [...path, index], diffLists),
  );
  // From the last item to the first, so that a removal shifts no index that is still to be used.
  return [...added.map(([, value]): ValueEdit => ({ kind: "append", path, value })), ...byItem.toReversed().flat()];
}

/** Every item of every list, in the order of the document. */
function listItemNames(value: unknown, path: Path = []): string[] {
  const items = indexItems(value, path, identity);
  const children = items ? [...items] : Object.entries(isRecord(value) ? value : {}).sort(([a], [b]) => compare(a, b));
  return children.flatMap(([key, child]) => [
    ...(items ? [toPointer([...path, key])] : []),
    ...listItemNames(child, [...path, key]),
  ]);
}

/** Of two fragments that write one unit the later wins, so a side that only reordered a list has changed something. */
function keepsOrder(values: Sides<unknown>, merged: unknown): boolean {
  const names = mapSides(values, (value) => listItemNames(value));
  const everywhere = Object.values({ ...names }).map((list) => new Set(list));
  const describeOrder = (list: string[]) =>
    list.filter((name) => everywhere.every((side) => side.has(name))).join("\n");
  const { base, ours, theirs } = mapSides(names, describeOrder);
  const order = describeOrder(listItemNames(merged));
  return [ours, theirs].every((side) => side === base || side === order);
}

export function keepsNewComments(texts: Sides, merged: string): boolean {
  const { base, ours, theirs } = mapSides(texts, (text) => new Set(text.match(/(?<=^|\s)#.*\S/gm)));
  return [...ours, ...theirs].every((comment) => base.has(comment) || merged.includes(comment));
}

/**
 * Merges Agentfiles by fragment id. The values say what the result must mean; the text is the first way of merging the
 * lines that can be edited to mean that. Refuses if ours or theirs is no Agentfile.
 */
export async function mergeAgentfile(file: string, saved: Sides): Promise<MergedFile> {
  const read = (text: string) => readDocument(AGENTFILE, file, Buffer.from(text)).value;
  const values = { base: readYamlValue(saved.base) ?? undefined, ours: read(saved.ours), theirs: read(saved.theirs) };
  const wanted = mergeValues(values, { identity, chooseOnClash: ({ ours }) => ours });
  if (!sameValue(wanted, mergeValues(values, { identity, chooseOnClash: ({ theirs }) => theirs })))
    return toConflict(saved);

  const { hunks } = mergeText(saved);
  const drafts = [
    joinHunks(hunks, ({ ours, theirs }) => withFinalNewline(ours) + theirs),
    joinHunks(hunks, ({ ours }) => ours),
    joinHunks(hunks, ({ theirs }) => theirs),
    saved.ours,
    saved.theirs,
  ];
  for (const draft of new Set(drafts)) {
    const value = readYamlValue(draft);
    if (!isRecord(value)) continue;
    const text = diffValues(value, wanted, [], diffLists).reduce((edited, edit) => spliceYaml(edited, [edit]), draft);
    const merged = readYamlValue(text);
    const isRight = diffValues(merged, wanted, [], diffLists).length === 0 && keepsOrder(values, merged);
    if (isRight && keepsNewComments(saved, text) && (await unlessRefused(() => read(text))))
      return { text, isClean: true };
  }
  return toConflict(saved);
}
