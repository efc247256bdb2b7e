import type { UnitRecord } from "../../io/generated/lock.js";
import { BASES, LOCK, ORIGINAL_MANIFEST, PERSONAL_BASES, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { isWithin } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { unitId, type Address, type Content } from "../../units/format.js";
import { parseAddress, readLock, type Lock } from "./lock.js";
import { addressResolver, type AddressResolver } from "./unit-paths.js";

/** What the locks say of one unit. */
export interface RecordedUnit {
  /** Where the unit is now. That differs from `record.file` once the file has become a link to another. */
  readonly address: Address;
  readonly record: UnitRecord;
  /** Its host is ignored by git, so its record and its base are this person's own. */
  readonly personal: boolean;
  /** Its base, until a takeover has been written. */
  readonly inheritedBase?: Content;
}

export interface Locks {
  readonly tree: Tree;
  readonly resolve: AddressResolver;
  readonly lock: Lock | undefined;
  readonly personalLock: Lock | undefined;
  readonly units: ReadonlyMap<string, RecordedUnit>;
}

export const basePath = (file: string, personal: boolean): string =>
  `${personal ? PERSONAL_BASES : BASES}/${file}.base`;

export const fileForBase = (path: string): string =>
  path.slice((isWithin(BASES, path) ? BASES : PERSONAL_BASES).length + 1, -".base".length);

export async function locateUnits(tree: Tree, lock: Lock | undefined, personalLock?: Lock): Promise<Locks> {
  const resolve = addressResolver(tree);
  const units = new Map<string, RecordedUnit>();
  for (const source of [lock, personalLock]) {
    for (const [id, record] of Object.entries(source?.value.units ?? {})) {
      const address = await resolve(parseAddress(id, record), () => source?.locate(["units", id, "file"]) ?? {});
      if (units.get(unitId(address))?.record.file === address.file) continue;
      units.set(unitId(address), { address, record, personal: source !== lock });
    }
  }
  return { tree, resolve, lock, personalLock, units };
}

/** With no lock and no bases, a work tree's records are those of the original anamnesis, if it has any. */
export async function readLocks(tree: Tree | WorkTree): Promise<Locks> {
  const lock = await readLock(tree, LOCK);
  if (lock || !("root" in tree) || (await tree.list(BASES)).length > 0 || !(await tree.entry(ORIGINAL_MANIFEST)))
    return locateUnits(tree, lock, await readLock(tree, PERSONAL_LOCK));
  const taken = await (await import("../takeover/manifest.js")).takeOver(tree);
  const records = await locateUnits(tree, taken.lock);
  const units = Array.from(
    records.units,
    ([id, unit]) => [id, { ...unit, inheritedBase: taken.bases.get(id) }] as const,
  );
  return { ...records, units: new Map(units) };
}
