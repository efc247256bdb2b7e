import { keepUpdates, restoreUpdates } from "../engine/plan/keep-restore.js";
import { findRoot, openProject } from "../engine/project.js";
import { readInstalled, selectUnits } from "../engine/state/select.js";
import { toFileChanges } from "../engine/write/file-changes.js";
import { describeWrite } from "../terminal/changes.js";
import { paint, toPrintable } from "../terminal/printable.js";
import type { GlobalOptions, Report } from "../terminal/report.js";
import { afterRecovery } from "./update/output.js";
import { writeProject } from "./update/prepare.js";

const UPDATES = { keep: keepUpdates, restore: restoreUpdates };

export function keepOrRestore(action: "keep" | "restore", selectors: string[], flags: GlobalOptions): Promise<Report> {
  return afterRecovery(findRoot(flags), async () => {
    const project = await openProject(flags);
    const survey = await readInstalled(project);
    const updates = UPDATES[action](await selectUnits(project.tree, survey, selectors));
    const changes = await toFileChanges(survey, updates);
    const backup = await writeProject(project, [action, ...selectors].join(" "), changes);
    return {
      findings: [],
      json: { changes: updates.map(({ unit }) => ({ unit: unit.id, action })), backup },
      body: updates.map(({ unit }) => `  ${paint("cyan", action)}  ${toPrintable(unit.id)}`),
      closing: backup === undefined ? [`Nothing to ${action}.`] : describeWrite(changes, backup),
    };
  });
}
