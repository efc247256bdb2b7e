import { isPromotable } from "../../engine/check/drift.js";
import { findRoot, openProject } from "../../engine/project.js";
import { findSuggestions, reportAvailableUpdates, suggestionFinding } from "../../engine/suggestions.js";
import { interruptionFindings } from "../../engine/write/recovery.js";
import { listReviewableChanges } from "../../terminal/changes.js";
import { isInteractive, type GlobalOptions, type Report } from "../../terminal/report.js";
import { noteMigration } from "../migrate/prompt.js";
import { markdownSummary } from "./markdown-summary.js";
import { afterRecovery, applied, previewed } from "./output.js";
import { flagChoices, planFor, settleUpdate, type UpdateOptions } from "./prepare.js";

export interface UpdateFlags extends GlobalOptions, UpdateOptions {
  readonly apply?: boolean;
  readonly dryRun?: boolean;
  readonly forceRescan?: boolean;
  readonly format?: "markdown";
}

export async function update(ids: string[], given: UpdateFlags): Promise<Report> {
  const flags = { ...given, ids };
  const writes = flags.apply && !flags.dryRun;
  const name = ["update", ...ids].join(" ");

  async function run(): Promise<Report> {
    const project = await openProject(flags);
    const plan = await planFor(project, flags);
    if (!writes) noteMigration(project.agentfile);
    const found = await findSuggestions(plan, flags.forceRescan);
    const news = [...found.findings, ...found.suggestions.map(suggestionFinding)];
    const settlement = await settleUpdate(plan, flagChoices(plan, flags));

    const hasWork =
      settlement.steps.some(({ action }) => !["none", "keep", "orphaned"].includes(action)) ||
      // A new edit is worth a look too: it can be promoted.
      settlement.steps.some(
        ({ planned: { unit }, update: next }) => next?.record?.kept !== unit.record?.kept && next && isPromotable(unit),
      ) ||
      found.suggestions.length > 0;
    if (writes && hasWork && isInteractive(flags) && !flags.format && flags.onConflict !== "markers") {
      return (await import("./session/session.js")).reviewUpdate(plan, found, flags, name);
    }
    const report = writes
      ? await applied(settlement, name, news)
      : await previewed(settlement, "run it again with --apply", [
          ...(await interruptionFindings(project.tree.root)),
          ...reportAvailableUpdates(plan),
          ...news,
        ]);
    if (flags.format !== "markdown") return report;
    return {
      ...report,
      document: markdownSummary(
        settlement,
        await listReviewableChanges(project.tree, settlement.changes),
        report.findings,
      ),
    };
  }
  return writes ? afterRecovery(findRoot(flags), run) : run();
}
