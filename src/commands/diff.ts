import { baseLostFinding } from "../engine/plan/keep-restore.js";
import { openProject } from "../engine/project.js";
import { isBaseLost } from "../engine/state/read-state.js";
import { readInstalled, selectUnits } from "../engine/state/select.js";
import { Exit } from "../findings/refusal.js";
import { paintedDiff, unifiedDiff } from "../terminal/diff.js";
import type { GlobalOptions, Report } from "../terminal/report.js";

export async function diff(selectors: string[], flags: GlobalOptions): Promise<Report> {
  const project = await openProject(flags);
  const units = await selectUnits(project.tree, await readInstalled(project), selectors);
  const edits = units.flatMap(({ id, base, ours }) =>
    base && base.text !== ours?.text ? [{ name: id, before: base.text, after: ours?.text }] : [],
  );
  return {
    exitCode: Exit.fine,
    findings: units.filter(isBaseLost).map((unit) => baseLostFinding(unit, "ours")),
    json: { diffs: edits.map((edit) => ({ unit: edit.name, diff: `${unifiedDiff(edit).join("\n")}\n` })) },
    body: edits.flatMap(paintedDiff),
  };
}
