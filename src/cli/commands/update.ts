import { markdownSummary } from "../../display/markdown-summary.js";
import { reviewable } from "../../display/settlement.js";
import { interruptionFindings } from "../../operations/status.js";
import { suggestionFinding, suggestionsFor } from "../../operations/suggestions.js";
import { availableUpdates, flagChoices, planFor, settleUpdate, type UpdateOptions } from "../../operations/update.js";
import { findRoot, openProject } from "../../operations/workspace.js";
import type { GlobalOptions, Report } from "../report.js";
import { afterRecovery, applied, previewed } from "../writing.js";

export interface UpdateFlags extends GlobalOptions, UpdateOptions {
  readonly apply?: boolean;
  readonly dryRun?: boolean;
  readonly forceRescan?: boolean;
  readonly format?: "markdown";
}

export async function update(ids: string[], flags: UpdateFlags): Promise<Report> {
  const writes = flags.apply && !flags.dryRun;

  async function run(): Promise<Report> {
    const project = await openProject(flags);
    const plan = await planFor(project, { ...flags, ids });
    const found = ids.length === 0 ? await suggestionsFor(plan, flags.forceRescan) : { suggestions: [], findings: [] };
    const news = [...found.findings, ...found.suggestions.map(suggestionFinding)];
    const settlement = await settleUpdate(plan, flagChoices(plan, flags));
    const report = writes
      ? await applied(settlement, ["update", ...ids].join(" "), news)
      : await previewed(settlement, "run it again with --apply", [
          ...(await interruptionFindings(project.tree.root)),
          ...availableUpdates(plan),
          ...news,
        ]);
    if (flags.format !== "markdown") return report;
    return {
      ...report,
      document: markdownSummary(settlement, await reviewable(project.tree, settlement.changes), report.findings),
    };
  }
  return writes ? afterRecovery(findRoot(flags), run) : run();
}
