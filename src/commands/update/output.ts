import type { ResolvedPlan } from "../../engine/plan/resolve.js";
import { watchOtherRuns } from "../../engine/write/run-lock.js";
import { recover } from "../../engine/write/write.js";
import { error, isError, type Finding } from "../../findings/finding.js";
import { attempt, Exit, Refusal } from "../../findings/refusal.js";
import { describeWrite, listReviewableChanges } from "../../terminal/changes.js";
import { paintedDiff } from "../../terminal/diff.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import type { Report } from "../../terminal/report.js";
import { withConflictMarkers } from "../../units/merge/conflict-markers.js";
import { isConflict } from "../../units/merge/three-way.js";
import { afterHealing, listChanges, writeProject } from "./prepare.js";
import { formatUnits } from "./unit-lines.js";

/** Runs a command that writes, once whatever an interrupted run left in `root` has been taken back. */
export async function afterRecovery(root: string, run: () => Promise<Report>): Promise<Report> {
  const recovered = await recover(root);
  const wasOvertaken = await watchOtherRuns(root);
  const report = await attempt(run);
  // What is read while another run writes can be half old and half new, and look like any fault.
  const isComplaint =
    report instanceof Refusal
      ? report.exitCode !== Exit.unwritable
      : report.json?.backup === undefined && report.findings.some(isError);
  if (isComplaint && (await wasOvertaken())) {
    const message = "Another run wrote to the project while this one was being planned, so nothing was written.";
    throw new Refusal(
      [...recovered, error("changed-since-plan", message, { hint: "Run the command again." })],
      Exit.unwritable,
    );
  }
  if (report instanceof Refusal) throw new Refusal([...recovered, ...report.findings], report.exitCode);
  return { ...report, findings: [...recovered, ...report.findings] };
}

export async function applied(
  settlement: ResolvedPlan,
  command: string,
  news: readonly Finding[] = [],
): Promise<Report> {
  return written(settlement, await writeProject(settlement.plan.project, command, settlement.changes), news);
}

export async function written(
  settlement: ResolvedPlan,
  backup: string | undefined,
  news: readonly Finding[] = [],
): Promise<Report> {
  const idle = settlement.blockedFragments.size > 0 ? "Nothing was written." : "Nothing to change.";
  return {
    findings: [...settlement.findings, ...news, ...(await afterHealing(settlement))],
    json: { changes: listChanges(settlement), backup },
    body: formatUnits(settlement),
    closing: backup === undefined ? [idle] : describeWrite(settlement.changes, backup),
  };
}

/** A dry run. `apply` is the command that would write it. */
export async function previewed(
  settlement: ResolvedPlan,
  apply: string,
  news: readonly Finding[] = [],
): Promise<Report> {
  const diffs = (await listReviewableChanges(settlement.plan.project.tree, settlement.changes)).map(paintedDiff);
  const conflicts = settlement.steps.flatMap(({ planned: { unit, conflict }, blocks }) => {
    if (!blocks || !conflict || conflict.kind === "markers") return [];
    return [
      [
        paint("bold", `conflict in ${unit.id}`),
        ...withConflictMarkers(conflict.hunks.filter(isConflict)).trimEnd().split("\n").map(toPrintable),
      ],
    ];
  });
  const blocks = [...diffs, ...conflicts, formatUnits(settlement)].filter((lines) => lines.length > 0);
  const isIdle = settlement.changes.length === 0 && settlement.blockedFragments.size === 0;
  return {
    exitCode: Exit.fine,
    findings: [...settlement.findings, ...news],
    json: { changes: listChanges(settlement) },
    body: blocks.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines])),
    closing: [isIdle ? "Nothing to change." : toPrintable(`Nothing was written. To write it: ${apply}`)],
  };
}
