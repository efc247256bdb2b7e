import type { UnitVersion } from "../../engine/history/past.js";
import { diffEdit, haveSameWording } from "../../engine/state/fingerprints.js";
import { toLooseLines } from "../../units/merge/trailing-space.js";

export type EventKind = "created" | "updated" | "edited" | "kept" | "restored" | "removed";

type Version = UnitVersion | undefined;

const NO_EDIT = { added: [], removed: [] };
const findEdit = (version: Version): { added: string[]; removed: string[] } =>
  version?.base === undefined || version.text === undefined ? NO_EDIT : diffEdit(version.base, version.text);
const toLineSet = (version: Version) => new Set(toLooseLines(version?.text ?? ""));
const isPristine = ({ name, base, text }: UnitVersion) =>
  base !== undefined && text !== undefined && haveSameWording(base, text, name);

/** Whether `now` differs from its base in a way that it did not inherit. Taking a side in a conflict is no new edit. */
function hasNewEdit(now: UnitVersion, parents: readonly UnitVersion[]): boolean {
  const { added, removed } = findEdit(now);
  const texts = parents.map(toLineSet);
  const isNew = (line: string) => line !== "" && !texts.some((lines) => lines.has(line));
  const wasInAll = (line: string) => line !== "" && texts.every((lines) => lines.has(line));
  const wasRemoved = (line: string) => parents.some((parent) => findEdit(parent).removed.includes(line));
  return added.some(isNew) || removed.some((line) => wasInAll(line) && !wasRemoved(line));
}

/** What an ordinary commit did to a unit, the latest event first. */
export function classifyCommit(now: Version, before: Version): EventKind[] {
  if (!now) return before?.text === undefined ? [] : ["removed"];
  const isNewlyKept = now.record.kept !== undefined && now.record.kept !== before?.record.kept;
  const kept: EventKind[] = isNewlyKept ? ["kept"] : [];
  if (now.text === undefined) return before?.text === undefined ? kept : [...kept, "removed"];
  if (!before) return hasNewEdit(now, []) ? [...kept, "edited", "created"] : [...kept, "created"];
  if (before.record.base !== now.record.base) return hasNewEdit(now, [before]) ? ["edited", "updated"] : ["updated"];
  if (before.text !== undefined && haveSameWording(before.text, now.text, now.name)) return kept;
  return [...kept, isPristine(now) ? "restored" : "edited"];
}

/**
 * What a merge did beyond putting its sides together: text that no side had, or the loss of an edit that one side had
 * made since they parted. `fork` gives the unit where they did.
 */
export async function classifyMerge(
  now: Version,
  sides: readonly Version[],
  fork: () => Promise<Version>,
): Promise<EventKind[]> {
  const present = sides.flatMap((side) => (side?.text === undefined ? [] : [side]));
  if (present.length === 0) return now?.text === undefined ? [] : classifyCommit(now, sides.find(Boolean));
  if (now?.text === undefined)
    return present.length === sides.length || (await fork())?.text === undefined ? ["removed"] : [];

  const isUpdated = sides.every((side) => side?.record.base !== now.record.base);
  const kinds: EventKind[] = isUpdated ? ["updated"] : [];
  if (hasNewEdit(now, present)) return ["edited", ...kinds];
  const lines = toLineSet(now);
  const lost = present.flatMap((side) => findEdit(side).added).filter((line) => line !== "" && !lines.has(line));
  const older = lost.length > 0 ? toLineSet(await fork()) : lines;
  return lost.every((line) => older.has(line)) ? kinds : [isPristine(now) ? "restored" : "edited", ...kinds];
}
