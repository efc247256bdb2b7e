import { describeCopies } from "../../../engine/copies/groups.js";
import type { ResolvedUpdate } from "../../../engine/update.js";
import { pluralise } from "../../../findings/wording.js";
import { filesView } from "../../../terminal/screen/diff-view.js";
import { findingsView } from "../../../terminal/screen/findings-view.js";
import { span } from "../../../terminal/screen/lines.js";
import { BLANK, row, type Row } from "../../../terminal/screen/pane.js";
import { ACTION_COLOURS, describeOutcome, foldResolved, listDiffs } from "../output.js";

/** All that `y` will write: each unit, what there is to know, and each file's diff. */
export async function summaryView(resolved: ResolvedUpdate, undecided = 0): Promise<Row[]> {
  const files = await listDiffs(resolved);
  const otherwise = resolved.changes.length > 0 ? "Only the lock will change." : "Nothing will be written.";
  const what = files.length > 0 ? `${pluralise(files.length, "file")} will change, with a backup.` : otherwise;
  const open = undecided > 0 ? `  ${pluralise(undecided, "question")} not answered.` : "";
  const units = foldResolved(resolved).map(([unit, ...copies]) => {
    const action = span(`  ${unit.action.padEnd(8)}  `, { colour: ACTION_COLOURS[unit.action] });
    const also = describeCopies(copies.map(({ planned }) => planned.unit.address.file));
    const note = [describeOutcome(unit, resolved), also].filter(Boolean).join(", ");
    return row([span(unit.planned.unit.id), span(`  ${note}`, { dim: true })], [action]);
  });
  const parts = [units, findingsView(resolved.findings, false), filesView(files)].filter((rows) => rows.length > 0);
  const title = row([span(what, { bold: true }), span(open, { colour: "yellow" })]);
  return [title, ...parts.flatMap((rows) => [BLANK, ...rows])];
}
