import { unlessRefused } from "../../findings/refusal.js";
import { unitsAt, type HostFile } from "../../units/managed-file.js";
import { unitId } from "../../units/format.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { baseHash } from "../../engine/state/fingerprints.js";
import { readLock } from "../../engine/state/lock.js";
import type { OpenLibraries } from "../../engine/render/open-libraries.js";
import { planProject, type Plan, type Project } from "../../engine/update.js";
import { basePath, recordsOf, type Recorded } from "../../engine/state/locks.js";

/** Plans an update where a lock is lost or cannot be read, by taking each base that is on disk at its word. */
export async function rebuildPlan(project: Project, libraries?: OpenLibraries): Promise<Plan> {
  const { tree } = project;
  const [lock, personalLock] = await Promise.all(
    [LOCK, PERSONAL_LOCK].map((path) => unlessRefused(() => readLock(tree, path))),
  );
  const known = await recordsOf(tree, lock, personalLock);
  const draft = await planProject(project, { records: known, libraries });
  const units = new Map<string, Recorded>(known.units);
  const stored = new Map<string, HostFile["units"]>();

  for (const { unit, owner, theirs } of draft.units.filter((each) => !each.unit.record)) {
    const { address } = unit;
    const personal = draft.personalHosts.has(address.file);
    const path = basePath(address.file, personal);
    const bases = stored.get(path) ?? (await unitsAt(address.host, tree, path));
    stored.set(path, bases);
    const base = bases.get(address.key);
    if (base)
      units.set(unitId(address), {
        address,
        personal,
        record: {
          ...owner,
          file: address.file,
          host: address.host,
          base: baseHash(base.text),
          executable: theirs?.executable || undefined,
        },
      });
  }
  return planProject(project, { records: { ...known, units }, libraries: draft.options.libraries });
}
