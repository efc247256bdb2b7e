import type { UnitRecord } from "../../io/generated/lock.js";
import { BASES, LOCK, PERSONAL_BASES, PERSONAL_LOCK } from "../../io/tree/layout.js";
import type { Tree } from "../../io/tree/tree.js";
import { unitId, type Address } from "../../units/format.js";
import { parseAddress, readLock, type Lock } from "./lock.js";
import { createAddressResolver } from "./unit-paths.js";

/** What the locks say of one unit. */
export interface RecordedUnit {
  /** Where the unit is now. That differs from `record.file` once the file has become a link to another. */
  readonly address: Address;
  readonly record: UnitRecord;
  /** git ignores the unit's file, so its record and its base are this person's own. */
  readonly personal: boolean;
}

export interface Locks {
  readonly lock: Lock | undefined;
  readonly personalLock: Lock | undefined;
  readonly units: ReadonlyMap<string, RecordedUnit>;
}

export const basePath = (file: string, personal: boolean): string =>
  `${personal ? PERSONAL_BASES : BASES}/${file}.base`;

/** Follows the links on the way to each unit that the locks have. */
export async function locateUnits(tree: Tree, lock: Lock | undefined, personalLock?: Lock): Promise<Locks> {
  const resolveAddress = createAddressResolver(tree);
  const units = new Map<string, RecordedUnit>();
  for (const source of [lock, personalLock]) {
    for (const [id, record] of Object.entries(source?.value.units ?? {})) {
      const address = await resolveAddress(parseAddress(id, record), () => source?.locate(["units", id, "file"]) ?? {});
      if (units.get(unitId(address))?.record.file === address.file) continue;
      units.set(unitId(address), { address, record, personal: source !== lock });
    }
  }
  return { lock, personalLock, units };
}

export const readLocks = async (tree: Tree): Promise<Locks> =>
  locateUnits(tree, await readLock(tree, LOCK), await readLock(tree, PERSONAL_LOCK));
