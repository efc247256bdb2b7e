import { getOwn } from "../../io/documents/values.js";
import { LOCK } from "../../io/tree/layout.js";
import { toUnitName, type Past, type UnitName } from "./past.js";
import { findFormerPrefix, findFormerName } from "./renames.js";

/** One unit through history. */
export interface Lineage {
  /** Every name that the unit has had, the latest first. */
  readonly names: [UnitName, ...UnitName[]];
  readonly fragment: string;
}

export interface Range {
  readonly from: string;
  readonly since?: string;
}

/** Every unit that a lock in the range has had, with those that were renamed joined up. */
export async function findLineages(past: Past, range: Range): Promise<Lineage[]> {
  const byName = new Map<string, Lineage>();
  const toKey = ({ prefix, id }: Pick<UnitName, "prefix" | "id">) => `${prefix}\0${id}`;

  /** Starts a lineage for each unit in a commit's lock that has none yet. */
  async function addUnits(commit: string, prefix: string) {
    const records = Object.entries((await past.readLockedUnits(commit, prefix)) ?? {});
    for (const [id, record] of records) {
      const key = toKey({ prefix, id });
      if (!byName.has(key)) byName.set(key, { names: [toUnitName(prefix, id, record)], fragment: record.fragment });
    }
    return records;
  }

  const prefixes = new Set([past.repository.location.prefix]);
  await addUnits(range.from, past.repository.location.prefix);
  for (const prefix of prefixes) {
    for (const { id: commit, parents } of await past.repository.commits([prefix + LOCK], range)) {
      const records = await addUnits(commit, prefix);
      for (const parent of records.length > 0 ? parents : []) {
        const before = await past.readLockedUnits(parent, prefix);
        for (const [id, record] of records.filter(([each]) => !getOwn(before, each))) {
          const former = await findFormerName(past, toUnitName(prefix, id, record), commit, parent);
          const lineage = byName.get(toKey({ prefix, id }));
          // A name that a later unit has taken over stays with that one.
          if (!former || !lineage || byName.has(toKey(former))) continue;
          lineage.names.push(former);
          byName.set(toKey(former), lineage);
        }
        if (!before) prefixes.add(await findFormerPrefix(past, prefix, commit, parent));
      }
      for (const parent of parents) await addUnits(parent, prefix);
    }
  }
  return [...new Set(byName.values())];
}
