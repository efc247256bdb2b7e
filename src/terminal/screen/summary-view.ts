import { ACTION_COLOURS, reviewable, stepNote } from "../changes.js";
import { count } from "../../findings/wording.js";
import { isNews } from "../../commands/update/update.js";
import type { Settlement } from "../../engine/plan/resolve.js";
import { filesView } from "./diff-view.js";
import { findingsView } from "./findings-view.js";
import { span } from "./lines.js";
import { BLANK, row, type Row } from "./pane.js";

/** All that `y` will write: each unit, what there is to know, and each file's diff. */
export async function summaryView(settlement: Settlement, undecided = 0): Promise<Row[]> {
  const files = await reviewable(settlement.plan.project.tree, settlement.changes);
  const what =
    files.length > 0
      ? `${count(files.length, "file")} will change, with a backup.`
      : settlement.changes.length > 0
        ? "Only the lock will change."
        : "Nothing will be written.";
  const steps = settlement.steps
    .filter(isNews)
    .map((step) =>
      row(
        [span(step.plan.unit.id), span(`  ${stepNote(step, settlement)}`, { dim: true })],
        [span(`  ${step.action.padEnd(8)}  `, { colour: ACTION_COLOURS[step.action] })],
      ),
    );
  return [
    row([
      span(what, { bold: true }),
      span(undecided > 0 ? `  ${count(undecided, "question")} not answered.` : "", { colour: "yellow" }),
    ]),
    ...[steps, findingsView(settlement.findings, false), filesView(files)].flatMap((rows) =>
      rows.length > 0 ? [BLANK, ...rows] : [],
    ),
  ];
}
