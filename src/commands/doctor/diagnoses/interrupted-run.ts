import { listInterruptedRuns, planReversal, reportInterruption } from "../../../engine/write/recovery.js";
import type { Diagnosis } from "../examination.js";

/** The repair's changes are for the preview. Writing any repair takes the interrupted run back first, which is all it needs. */
export const interruptedRun: Diagnosis = async ({ tree }) => {
  async function changes() {
    const names = await listInterruptedRuns(tree.root);
    const reversals = await Promise.all(names.map((name) => planReversal(tree, name)));
    return reversals.flatMap((each) => each.changes);
  }
  return (await reportInterruption(tree.root)).map((finding) => ({
    finding,
    repairs: [{ name: "take-back", label: "take its changes back", isSafe: true, changes }],
  }));
};
