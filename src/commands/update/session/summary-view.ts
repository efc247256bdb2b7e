import { hasAction } from "../../../engine/plan/resolve.js";
import type { ResolvedUpdate } from "../../../engine/update.js";
import { pluralise } from "../../../findings/wording.js";
import { filesView } from "../../../terminal/screen/diff-view.js";
import { findingsView } from "../../../terminal/screen/findings-view.js";
import { span } from "../../../terminal/screen/lines.js";
import { BLANK, row, type Row } from "../../../terminal/screen/pane.js";
import { ACTION_COLOURS, describeOutcome, listDiffs } from "../output.js";

/** All that `y` will write: each unit, what there is to know, and each file's diff. */
export async function summaryView(resolved: ResolvedUpdate, undecided = 0): Promise<Row[]> {
  const files = await listDiffs(resolved);
  const what =
    files.length > 0
      ? `${pluralise(files.length, "file")} will change, with a backup.`
      : resolved.changes.length > 0
        ? "Only the lock will change."
        : "Nothing will be written.";
  const units = resolved.units
    .filter(hasAction)
    .map((unit) =>
      row(
        [span(unit.planned.unit.id), span(`  ${describeOutcome(unit, resolved)}`, { dim: true })],
        [span(`  ${unit.action.padEnd(8)}  `, { colour: ACTION_COLOURS[unit.action] })],
      ),
    );
  return [
    row([
      span(what, { bold: true }),
      span(undecided > 0 ? `  ${pluralise(undecided, "question")} not answered.` : "", { colour: "yellow" }),
    ]),
    ...[units, findingsView(resolved.findings, false), filesView(files)].flatMap((rows) =>
      rows.length > 0 ? [BLANK, ...rows] : [],
    ),
  ];
}
