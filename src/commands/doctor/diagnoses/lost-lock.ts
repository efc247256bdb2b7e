import { healedRecords } from "../../../engine/branches/heal.js";
import { checkTree, lockMissing } from "../../../engine/check/check.js";
import { settle } from "../../../engine/plan/resolve.js";
import { isAboutNewerLock, LOCK_FORMAT } from "../../../engine/state/lock.js";
import { readLocks } from "../../../engine/state/read-locks.js";
import { isBaseLost, readState } from "../../../engine/state/read-state.js";
import { planProject } from "../../../engine/update.js";
import { Refusal, unlessRefused } from "../../../findings/refusal.js";
import { readDocument } from "../../../io/documents/pipeline.js";
import { readPastVersions } from "../../../io/git/commit-tree.js";
import { openRepository } from "../../../io/git/open.js";
import { LOCK } from "../../../io/tree/layout.js";
import { overlay } from "../../../io/tree/overlay.js";
import type { Tree } from "../../../io/tree/tree.js";
import type { Diagnosis } from "../examination.js";
import { withoutRepair, type Repair } from "../problem.js";
import { rebuildPlan } from "../rebuild-lock.js";

async function committedLock(root: string): Promise<Buffer | undefined> {
  for await (const bytes of readPastVersions(await openRepository(root), LOCK)) {
    if (await unlessRefused(() => readDocument(LOCK_FORMAT, LOCK, bytes))) return bytes;
  }
  return undefined;
}

/** Whether the lock in `tree` is the one that goes with its Agentfile and its bases. */
async function fits(tree: Tree): Promise<boolean> {
  const { units } = await readState(await readLocks(tree));
  return ![...units.values()].some(isBaseLost) && (await checkTree(tree)).every(({ code }) => code !== "stale");
}

export const lostLock: Diagnosis = async ({ tree, choices, project, records, plan }) => {
  if (!project || !records) return [];
  if (!(records instanceof Refusal) && records.lock)
    return records.lock.madeBy === "takeover" ? [withoutRepair(lockMissing())] : [];
  const [finding = lockMissing()] = records instanceof Refusal ? records.findings : [];
  if (isAboutNewerLock(finding)) return [withoutRepair(finding)];

  const healed =
    finding.code === "conflict-markers" &&
    (await unlessRefused(async () =>
      settle(await planProject(project, { records: await healedRecords(project) }), choices),
    ));
  if (healed) {
    const label = "merge its two sides, and update";
    const changes = async () => healed.changes;
    return [{ finding, repairs: [{ name: "update", label, command: healed.plan.updateCommand(), changes }] }];
  }

  const repairs: Repair[] = [];
  const bytes = finding.file === LOCK ? await unlessRefused(() => committedLock(tree.root)) : undefined;
  if (bytes) {
    const changes = [{ path: LOCK, bytes }];
    const isSafe = await unlessRefused(() => fits(overlay(tree, changes)));
    repairs.push({
      name: "lock-from-git",
      label: "take the last sound one from git",
      isSafe,
      changes: async () => changes,
    });
  }
  const rebuilt = await unlessRefused(async () => settle(await rebuildPlan(project, plan?.options.libraries), choices));
  if (rebuilt) {
    // With no hash to vouch for a base, nothing that rests on one is done unasked. Nor is a library pinned anew.
    const isSafe =
      !repairs[0]?.isSafe &&
      Object.keys(rebuilt.plan.pins).length === 0 &&
      rebuilt.plan.units.every(({ action }) => ["none", "create", "keep"].includes(action));
    repairs.push({
      name: "rebuild-lock",
      label: "rebuild it from the bases",
      isSafe,
      changes: async () => rebuilt.changes,
    });
  }
  return [{ finding, repairs }];
};
