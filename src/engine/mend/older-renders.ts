import { attemptSync, Refusal } from "../../findings/finding.js";
import { getOwn } from "../../io/documents/values.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { memo } from "../../io/tree/memo.js";
import type { Content } from "../../units/format.js";
import { parseUnits } from "../../units/managed-file.js";
import { basePath } from "../state/bases.js";
import { isKeptEdit } from "../state/fingerprints.js";
import { parseLock } from "../state/lock-file.js";
import type { ProjectState, Unit } from "../state/read-state.js";
import { recoverBases } from "../state/recover-bases.js";
import type { PastFiles } from "./past-versions.js";

/** Gives a function that lists what a unit's base was before it was what it is, newest first. */
export function createRenderFinder(
  past: PastFiles,
  state: ProjectState,
  root: string,
): (unit: Unit) => Promise<Content[]> {
  const readAncestors = memo((path) => past.readAncestors(path));
  const readLocks = memo(async (path) =>
    (await readAncestors(path)).flatMap((bytes) => {
      const lock = attemptSync(() => parseLock(path, bytes));
      return lock instanceof Refusal ? [] : [lock.value];
    }),
  );

  /** Only the locks tell a whole file's renders from its edits. */
  async function listWholeRenders(unit: Unit): Promise<Content[]> {
    const locks = await readLocks(unit.personal ? PERSONAL_LOCK : LOCK);
    const records = locks.flatMap((lock) => getOwn(lock.units, unit.id) ?? []);
    const older = records.filter(({ base, added }) => base !== undefined && base !== unit.record?.base && !added);
    const units = new Map(
      older.map((record) => [record.base ?? "", { ...unit, id: record.base ?? "", record, base: undefined }]),
    );
    return [...(await recoverBases({ ...state, units }, root)).units.values()].flatMap(({ base }) => base ?? []);
  }

  return async (unit) => {
    const { address, personal, record } = unit;
    if (address.format === "file") return listWholeRenders(unit);
    const path = basePath(record?.file ?? address.file, personal);
    return (await readAncestors(path)).flatMap(
      (bytes) => parseUnits(address.format, path, bytes).get(address.key) ?? [],
    );
  };
}

/** What a unit has held lately, edits and all. */
export async function listRecentTexts(past: PastFiles, { address }: Unit): Promise<Content[]> {
  const versions = await past.readRecent(address.file);
  return versions.flatMap((bytes) => parseUnits(address.format, address.file, bytes).get(address.key) ?? []);
}

/** The text whose edit the lock has accepted: the base itself, where there is no such edit. */
export async function findKeptText(past: PastFiles, unit: Unit, base: Content): Promise<Content | undefined> {
  const kept = unit.record?.kept;
  if (kept === undefined) return base;
  return (await listRecentTexts(past, unit)).find(({ text }) => isKeptEdit(kept, base.text, text, unit.address));
}
