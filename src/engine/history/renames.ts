import { getOwn } from "../../io/documents/values.js";
import { LOCK } from "../../io/tree/layout.js";
import { toUnitName, type Past, type UnitName } from "./past.js";

/** Where the project was in `parent`, if `commit` has it at `prefix`. */
export async function findFormerPrefix(past: Past, prefix: string, commit: string, parent: string): Promise<string> {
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
