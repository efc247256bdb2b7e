import type { UnitUpdate } from "../../engine/plan/resolve-unit.js";
import type { Project } from "../../engine/project.js";
import type { OpenedLibraries } from "../../engine/render/open-libraries.js";
import { baseHash } from "../../engine/state/fingerprints.js";
import { readLock } from "../../engine/state/lock.js";
import { basePath } from "../../engine/state/read-locks.js";
import { planFragments, previewUpdate, type PlannedUpdate } from "../../engine/update.js";
import { toFileChanges } from "../../engine/write/file-changes.js";
import { followLinks } from "../../engine/write/prepare-changes.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { filterIgnored } from "../../io/git/ignored.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { withPending } from "../../io/tree/work-tree.js";
import { readUnitsAt, type ManagedFile } from "../../units/managed-file.js";

/** Plans an update where a lock is lost or cannot be read, by taking each base that is on disk at its word. */
export async function planRebuild(damaged: Project, given?: OpenedLibraries): Promise<PlannedUpdate> {
  const unreadable: FileChange[] = [];
  for (const path of [LOCK, PERSONAL_LOCK])
    if ((await attempt(() => readLock(damaged.tree, path))) instanceof Refusal)
      unreadable.push({ path, bytes: undefined });
  const tree = withPending(damaged.tree, await followLinks(damaged.tree, unreadable));
  const { plan, libraries } = await previewUpdate(await planFragments({ ...damaged, tree }, { libraries: given }));

  const personalFiles = await filterIgnored(tree, [...plan.state.files.keys()]);
  const stored = new Map<string, ManagedFile["units"]>();
  const updates: UnitUpdate[] = [];
  for (const { unit, owner, theirs } of plan.units.filter((planned) => !planned.unit.record)) {
    const { file, format, key } = unit.address;
    const bases = stored.get(file) ?? (await readUnitsAt(format, tree, basePath(file, personalFiles.has(file))));
    stored.set(file, bases);
    const base = bases.get(key);
    const executable = theirs?.executable || undefined;
    if (base)
      updates.push({
        unit,
        base: undefined,
        record: { ...owner, file, host: format, base: baseHash(base.text), executable },
      });
  }
  const locks = await followLinks(tree, toFileChanges(plan.state, updates, { personalFiles }));
  return previewUpdate(await planFragments({ ...damaged, tree: withPending(tree, locks) }, { libraries }));
}
