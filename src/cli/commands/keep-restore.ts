import { paint, printable } from "../../display/printable.js";
import { writtenLines } from "../../display/settlement.js";
import { selectUnits, surveyInstalled } from "../../operations/installed-units.js";
import { writeProject } from "../../operations/update.js";
import { findRoot, openProject } from "../../operations/workspace.js";
import { fileChanges } from "../../reconcile/file-changes.js";
import { keepUpdates, restoreUpdates } from "../../reconcile/keep-restore.js";
import type { GlobalOptions, Report } from "../report.js";
import { afterRecovery } from "../writing.js";

const UPDATES = { keep: keepUpdates, restore: restoreUpdates };

export function keepOrRestore(action: "keep" | "restore", selectors: string[], flags: GlobalOptions): Promise<Report> {
  return afterRecovery(findRoot(flags), async () => {
    const project = await openProject(flags);
    const survey = await surveyInstalled(project);
    const updates = UPDATES[action](await selectUnits(project.tree, survey, selectors));
    const changes = await fileChanges(survey, updates);
    const backup = await writeProject(project, [action, ...selectors].join(" "), changes);
    return {
      findings: [],
      json: { changes: updates.map(({ unit }) => ({ unit: unit.id, action })), backup },
      body: updates.map(({ unit }) => `  ${paint("cyan", action)}  ${printable(unit.id)}`),
      closing: backup === undefined ? [`Nothing to ${action}.`] : writtenLines(changes, backup),
    };
  });
}
