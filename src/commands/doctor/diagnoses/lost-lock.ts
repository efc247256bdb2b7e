import { healLock } from "../../../engine/branches/heal.js";
import { checkTree } from "../../../engine/check/check.js";
import type { UnitUpdate } from "../../../engine/plan/resolve-unit.js";
import { updateCommand, type Project } from "../../../engine/project.js";
import type { OpenedLibraries } from "../../../engine/render/open-libraries.js";
import { basePath, keptBasePath } from "../../../engine/state/bases.js";
import { baseHash } from "../../../engine/state/fingerprints.js";
import { parseLock } from "../../../engine/state/lock-file.js";
import { isAboutNewerLock, readLock, readLocks, reportLockMissing } from "../../../engine/state/lock.js";
import { isBaseLost, readState } from "../../../engine/state/read-state.js";
import { planFragments, previewUpdate, resolveUpdate, type PlannedUpdate } from "../../../engine/update.js";
import { toFileChanges } from "../../../engine/write/file-changes.js";
import { followLinks } from "../../../engine/write/prepare-changes.js";
import { attempt, Refusal, unlessRefused } from "../../../findings/finding.js";
import { readPastVersions } from "../../../io/git/commit-tree.js";
import { filterIgnored } from "../../../io/git/ignored.js";
import { openRepository } from "../../../io/git/open.js";
import { LOCK, PERSONAL_LOCK } from "../../../io/tree/layout.js";
import { overlay, type FileChange } from "../../../io/tree/overlay.js";
import type { Tree } from "../../../io/tree/tree.js";
import { withPending } from "../../../io/tree/work-tree.js";
import { readUnitsAt, type ManagedFile } from "../../../units/managed-file.js";
import { GENERATORS } from "../../generators.js";
import { toChoices } from "../../update/prepare.js";
import { withoutRepair, type Diagnosis, type Repair } from "../examination.js";

/** Plans an update where a lock is lost or cannot be read, by taking each base that is on disk at its word. */
async function planRebuild(damaged: Project, given?: OpenedLibraries): Promise<PlannedUpdate> {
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
    // A whole file has a base only if it had a kept edit, and then under the hash of what was rendered.
    const kept = format === "file" && theirs ? keptBasePath(baseHash(theirs.text), personalFiles.has(file)) : "";
    const base = bases.get(key) ?? plan.state.bases.get(kept)?.units.get("");
    if (!base) continue;
    const record = {
      ...owner,
      file,
      host: format,
      base: baseHash(base.text),
      executable: theirs?.executable || undefined,
    };
    updates.push({ unit, base: undefined, record });
  }
  const changes = toFileChanges(plan.state, updates, { personalFiles });
  const locks = await followLinks(
    tree,
    changes.filter(({ path }) => path === LOCK || path === PERSONAL_LOCK),
  );
  return previewUpdate(await planFragments({ ...damaged, tree: withPending(tree, locks) }, { libraries }));
}

async function findCommittedLock(root: string): Promise<Buffer | undefined> {
  for await (const bytes of readPastVersions(await openRepository(root), LOCK)) {
    if (await unlessRefused(() => parseLock(LOCK, bytes))) return bytes;
  }
  return undefined;
}

/** Whether the lock in `tree` is the one that goes with its Agentfile and its bases. */
async function fitsProject(tree: Tree): Promise<boolean> {
  const { units } = await readState(tree, await readLocks(tree));
  if ([...units.values()].some(isBaseLost)) return false;
  return (await checkTree(tree, GENERATORS)).every(({ code }) => code !== "stale");
}

export const lostLock: Diagnosis = async ({ tree, options, project, locks, update }) => {
  if (!project || !locks) return [];
  // After a takeover the lock is still only pending.
  if (!(locks instanceof Refusal) && locks.lock)
    return (await tree.entry(LOCK)) ? [] : [withoutRepair(reportLockMissing())];
  const [finding = reportLockMissing()] = locks instanceof Refusal ? locks.findings : [];
  if (isAboutNewerLock(finding)) return [withoutRepair(finding)];

  const choices = toChoices(options);
  const healed =
    finding.code === "conflict-markers" &&
    (await unlessRefused(async () => resolveUpdate(await planFragments(await healLock(project)), choices)));
  if (healed) {
    const label = "merge its two sides, and update";
    const changes = () => healed.changes;
    return [{ finding, repairs: [{ name: "update", label, command: updateCommand(project), changes }] }];
  }

  const repairs: Repair[] = [];
  const bytes = finding.file === LOCK ? await unlessRefused(() => findCommittedLock(tree.root)) : undefined;
  if (bytes) {
    const changes = [{ path: LOCK, bytes }];
    const isSafe = await unlessRefused(() => fitsProject(overlay(tree, changes)));
    repairs.push({ name: "lock-from-git", label: "take the last sound one from git", isSafe, changes: () => changes });
  }
  const rebuilt = await unlessRefused(async () =>
    resolveUpdate(await planRebuild(project, update?.libraries), choices),
  );
  if (rebuilt) {
    // With no hash to vouch for a base, nothing that rests on one is done unasked. Nor is a library pinned anew.
    const isSafe =
      !repairs[0]?.isSafe &&
      Object.keys(rebuilt.update.libraries.pins).length === 0 &&
      rebuilt.update.plan.units.every(({ action }) => ["none", "create", "keep"].includes(action));
    repairs.push({ name: "rebuild-lock", label: "rebuild it from the bases", isSafe, changes: () => rebuilt.changes });
  }
  return [{ finding, repairs }];
};
