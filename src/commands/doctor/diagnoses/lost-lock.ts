import { checkTree } from "../../../engine/check/check.js";
import { findLockInGit } from "../../../engine/mend/lost-lock.js";
import { openPastFiles } from "../../../engine/mend/past-versions.js";
import { rebuildLock } from "../../../engine/mend/rebuild-lock.js";
import { restoreMarkers } from "../../../engine/mend/stripped-markers.js";
import { updateCommand, type Project } from "../../../engine/project.js";
import type { OpenedLibraries } from "../../../engine/render/open-libraries.js";
import { isAboutNewerLock, reportLockMissing } from "../../../engine/state/lock.js";
import { isBaseLost, readRecorded } from "../../../engine/state/read-state.js";
import { planFragments, previewUpdate, resolveUpdate, type PlannedUpdate } from "../../../engine/update.js";
import { Refusal, unlessRefused } from "../../../findings/finding.js";
import { LOCK } from "../../../io/tree/layout.js";
import { overlay } from "../../../io/tree/overlay.js";
import type { Tree } from "../../../io/tree/tree.js";
import { GENERATORS } from "../../generators.js";
import { planRequestedUpdate, toChoices } from "../../update/prepare.js";
import { withoutRepair, type Diagnosis, type Repair } from "../examination.js";

async function planRebuild(damaged: Project, given?: OpenedLibraries): Promise<PlannedUpdate> {
  const { tree, libraries } = await rebuildLock(damaged, given);
  return previewUpdate(await planFragments(await restoreMarkers({ ...damaged, tree }), { libraries }));
}

/** Whether the lock in `tree` is the one that goes with its Agentfile and its bases. */
async function fitsProject(tree: Tree): Promise<boolean> {
  const { units } = await readRecorded(tree);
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
    (await unlessRefused(async () => resolveUpdate(await planRequestedUpdate(project, {}), choices)));
  if (healed) {
    const label = "merge its two sides, and update";
    const changes = () => healed.changes;
    return [{ finding, repairs: [{ name: "update", label, command: updateCommand(project), changes }] }];
  }

  const repairs: Repair[] = [];
  const bytes = finding.file === LOCK ? (await findLockInGit(await openPastFiles(tree)))?.bytes : undefined;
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
