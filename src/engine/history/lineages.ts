import { getOwn } from "../../io/documents/values.js";
import { LOCK } from "../../io/tree/layout.js";
import { toUnitName, type Past, type UnitName } from "./past.js";

/** Where the project was in `parent`, if `commit` has it at `prefix`. */
async function findFormerPrefix(past: Past, prefix: string, commit: string, parent: string): Promise<string> {
  const lock = await past.findFormerPath(prefix + LOCK, commit, parent);
  return lock?.endsWith(LOCK) ? lock.slice(0, -LOCK.length) : prefix;
}

/** What `parent` called a unit that has another name in `commit`: the project moved, or the unit's file did. */
export async function findFormerName(
  past: Past,
  name: UnitName,
  commit: string,
  parent: string,
): Promise<UnitName | undefined> {
  const prefix = await findFormerPrefix(past, name.prefix, commit, parent);
  const before = await past.readLockedUnits(parent, prefix);
  const after = await past.readLockedUnits(commit, name.prefix);
  const record = getOwn(after, name.id);
  if (!before || !record) return undefined;
  if (getOwn(before, name.id)) return prefix === name.prefix ? undefined : { ...name, prefix };

  const gone = Object.entries(before).flatMap(([id, old]) => {
    const former = toUnitName(prefix, id, old);
    const isSameUnit = old.fragment === record.fragment && old.source === record.source && former.key === name.key;
    return isSameUnit && !getOwn(after, id) ? [{ former, scope: old.scope }] : [];
  });
  const inScope = gone.find(({ scope }) => scope === record.scope);
  if (inScope || gone.length === 0) return inScope?.former;

  // The unit is in another scope now. Git tells a folder that moved from one that was dropped while another was added.
  const made = await past.lastChange([name.prefix + name.file], commit);
  const [from] = made?.parents ?? [];
  const moves = made && from ? [...(await past.departures(from, made.id))] : [];
  const moved = moves.filter(([, to]) => to === name.prefix + name.file).map(([old]) => old);
  return gone.find(({ former }) => moved.includes(former.prefix + former.file))?.former;
}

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
