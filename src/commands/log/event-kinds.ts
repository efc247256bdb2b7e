import type { UnitVersion } from "../../engine/history/past.js";
import { areAlike, diffEdit } from "../../engine/state/fingerprints.js";
import { toLooseLines } from "../../units/merge/trailing-space.js";

export type EventKind = "created" | "updated" | "edited" | "kept" | "restored" | "removed";

type Version = UnitVersion | undefined;

const NO_EDIT = { added: [], removed: [] };
const editIn = (version: Version): { added: string[]; removed: string[] } =>
  version?.base === undefined || version.text === undefined ? NO_EDIT : diffEdit(version.base, version.text);
const linesOf = (version: Version) => new Set(toLooseLines(version?.text ?? ""));
const isPristine = ({ base, text }: UnitVersion) => base !== undefined && text !== undefined && areAlike(base, text);

/** Whether `now` differs from its base in a way that it did not inherit. Taking a side in a conflict is no new edit. */
function hasNewEdit(now: UnitVersion, parents: readonly UnitVersion[]): boolean {
  const { added, removed } = editIn(now);
  const texts = parents.map(linesOf);
  return (
    added.some((line) => line !== "" && !texts.some((lines) => lines.has(line))) ||
    removed.some(
      (line) =>
        line !== "" &&
        texts.every((lines) => lines.has(line)) &&
        !parents.some((parent) => editIn(parent).removed.includes(line)),
    )
  );
}

/** What an ordinary commit did to a unit, the last step first. */
export function classifyCommit(now: Version, before: Version): EventKind[] {
  if (!now) return before?.text === undefined ? [] : ["removed"];
  if (now.text === undefined) {
    const isKept = now.record.kept !== undefined && now.record.kept !== before?.record.kept;
    return [...(isKept ? (["kept"] as const) : []), ...(before?.text === undefined ? [] : (["removed"] as const))];
  }
  if (before && before.record.base !== now.record.base)
    return [...(hasNewEdit(now, [before]) ? (["edited"] as const) : []), "updated"];

  const kinds: EventKind[] = [];
  if (now.record.kept !== undefined && now.record.kept !== before?.record.kept) kinds.push("kept");
  if (!before) return [...kinds, ...(hasNewEdit(now, []) ? (["edited"] as const) : []), "created"];
  if (before.text === undefined || !areAlike(before.text, now.text))
    kinds.push(isPristine(now) ? "restored" : "edited");
  return kinds;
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
  const lines = linesOf(now);
  const lost = present.flatMap((side) => editIn(side).added).filter((line) => line !== "" && !lines.has(line));
  const older = lost.length > 0 ? linesOf(await fork()) : lines;
  return lost.every((line) => older.has(line)) ? kinds : [isPristine(now) ? "restored" : "edited", ...kinds];
}
