import { readDocument } from "../documents/pipeline.js";
import { Refusal, unlessRefused } from "../findings/refusal.js";
import { versionsOf } from "../git/commit-tree.js";
import { openRepository } from "../git/open.js";
import { lockMissing } from "../reconcile/check.js";
import { healedRecords } from "../reconcile/heal.js";
import { LOCK_FORMAT } from "../reconcile/lock.js";
import { planProject } from "../reconcile/plan.js";
import { rebuildPlan } from "../reconcile/rebuild.js";
import { settle } from "../reconcile/settle.js";
import { LOCK } from "../tree/layout.js";
import type { Diagnosis } from "./examination.js";
import { withoutRepair, type Repair } from "./problem.js";

async function committedLock(root: string): Promise<Buffer | undefined> {
  for await (const bytes of versionsOf(await openRepository(root), LOCK)) {
    if (await unlessRefused(() => readDocument(LOCK_FORMAT, LOCK, bytes))) return bytes;
  }
  return undefined;
}

export const lostLock: Diagnosis = async ({ tree, choices, project, records }) => {
  if (!project || !records) return [];
  if (!(records instanceof Refusal) && records.lock)
    return records.lock.madeBy === "takeover" ? [withoutRepair(lockMissing())] : [];
  const [finding = lockMissing()] = records instanceof Refusal ? records.findings : [];
  // A lock from a newer release is not damaged, and rebuilding it would throw away what that release recorded.
  if (finding.code === "schema-version-unsupported" || finding.pointer === "/lockVersion")
    return [withoutRepair(finding)];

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
  const rebuilt = await unlessRefused(async () => settle(await rebuildPlan(project), choices));
  if (rebuilt) {
    // With no hash to vouch for a base, nothing that rests on one is done unasked.
    const isSafe = rebuilt.steps.every(({ action }) => ["none", "create", "keep", "withheld"].includes(action));
    repairs.push({
      name: "rebuild-lock",
      label: "rebuild it from the bases",
      isSafe,
      changes: async () => rebuilt.changes,
    });
  }
  const bytes = finding.file === LOCK ? await unlessRefused(() => committedLock(tree.root)) : undefined;
  if (bytes) {
    repairs.push({
      name: "lock-from-git",
      label: "take the last sound one from git",
      changes: async () => [{ path: LOCK, bytes }],
    });
  }
  return [{ finding, repairs }];
};
