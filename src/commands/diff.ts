import { reportBaseLost } from "../engine/plan/keep-restore.js";
import { isBaseLost } from "../engine/state/read-state.js";
import { readInstalled, selectUnits } from "../engine/state/select.js";
import { Exit } from "../findings/finding.js";
import { paintDiff, unifiedDiff } from "../terminal/diff.js";
import type { Report } from "../terminal/report.js";
import { UNITS, type Definition, type GlobalOptions } from "./define.js";
import { openProject } from "./open-project.js";

export const defineDiff: Definition = (program, define) =>
  define(
    program.command("diff").description("show your edits against what was rendered").argument("[unit...]", UNITS),
    diff,
  );

async function diff(selectors: string[], flags: GlobalOptions): Promise<Report> {
  const { tree } = await openProject(flags);
  const units = await selectUnits(tree, await readInstalled(tree), selectors);
  const edits = units.flatMap(({ id, base, ours }) =>
    base && base.text !== ours?.text ? [{ name: id, before: base.text, after: ours?.text }] : [],
  );
  return {
    exitCode: Exit.fine,
    findings: units.filter(isBaseLost).map((unit) => reportBaseLost(unit, "ours")),
    json: { diffs: edits.map((edit) => ({ unit: edit.name, diff: `${unifiedDiff(edit).join("\n")}\n` })) },
    body: edits.flatMap(paintDiff),
  };
}
