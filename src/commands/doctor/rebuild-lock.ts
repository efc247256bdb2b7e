import type { OpenedLibraries } from "../../engine/render/open-libraries.js";
import { baseHash } from "../../engine/state/fingerprints.js";
import { readLock } from "../../engine/state/lock.js";
import { basePath, locateUnits, type RecordedUnit } from "../../engine/state/read-locks.js";
import { planProject, type Plan, type Project } from "../../engine/update.js";
import { unlessRefused } from "../../findings/refusal.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { unitId } from "../../units/format.js";
import { readUnitsAt, type ManagedFile } from "../../units/managed-file.js";

/** Plans an update where a lock is lost or cannot be read, by taking each base that is on disk at its word. */
export async function rebuildPlan(project: Project, libraries?: OpenedLibraries): Promise<Plan> {
  const { tree } = project;
  const [lock, personalLock] = await Promise.all(
    [LOCK, PERSONAL_LOCK].map((path) => unlessRefused(() => readLock(tree, path))),
  );
  const known = await locateUnits(tree, lock, personalLock);
  const draft = await planProject(project, { records: known, libraries });
  const units = new Map<string, RecordedUnit>(known.units);
  const stored = new Map<string, ManagedFile["units"]>();

  for (const { unit, owner, theirs } of draft.units.filter((each) => !each.unit.record)) {
    const { address } = unit;
    const personal = draft.personalHosts.has(address.file);
    const path = basePath(address.file, personal);
    const bases = stored.get(path) ?? (await readUnitsAt(address.format, tree, path));
    stored.set(path, bases);
    const base = bases.get(address.key);
    if (base)
      units.set(unitId(address), {
        address,
        personal,
        record: {
          ...owner,
          file: address.file,
          host: address.format,
          base: baseHash(base.text),
          executable: theirs?.executable || undefined,
        },
      });
  }
  return planProject(project, { records: { ...known, units }, libraries: draft.options.libraries });
}
