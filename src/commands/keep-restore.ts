import { paint, printable } from "../terminal/printable.js";
import { writtenLines } from "../terminal/changes.js";
import { selectUnits, surveyInstalled } from "../engine/state/select.js";
import { writeProject } from "./update/update.js";
import { findRoot, openProject } from "../engine/project.js";
import { fileChanges } from "../engine/write/file-changes.js";
import { keepUpdates, restoreUpdates } from "../engine/plan/keep-restore.js";
import type { GlobalOptions, Report } from "../terminal/report.js";
import { afterRecovery } from "./update/output.js";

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
