import { describeCopies, foldCopies } from "../engine/copies/groups.js";
import { isSameVersion } from "../engine/copies/translate.js";
import { reportBaseLost } from "../engine/plan/keep-restore.js";
import { diffEdit } from "../engine/state/fingerprints.js";
import { isBaseLost } from "../engine/state/read-state.js";
import { recoverFromLibraries } from "../engine/state/recover-from-libraries.js";
import { readInstalled, selectUnits } from "../engine/state/select.js";
import { Exit } from "../findings/finding.js";
import { paintDiff, unifiedDiff } from "../terminal/diff.js";
import { paint } from "../terminal/printable.js";
import type { Report } from "../terminal/report.js";
import { UNITS, type Definition, type GlobalOptions } from "./define.js";
import { openProject } from "./open-project.js";

export const defineDiff: Definition = (program, define) =>
  define(
    program.command("diff").description("show your edits against what was rendered").argument("[unit...]", UNITS),
    diff,
  );

async function diff(selectors: string[], flags: GlobalOptions): Promise<Report> {
  const project = await openProject(flags);
  const { tree } = project;
  const units = await selectUnits(tree, await recoverFromLibraries(project, await readInstalled(tree)), selectors);
  const edits = units.flatMap((unit) => {
    const { id, address, record, base, ours } = unit;
    const before = record?.added ? undefined : base;
    return base && !isSameVersion(before, ours, address)
      ? [{ unit, name: id, before: before?.text, after: ours?.text }]
      : [];
  });
  const folded = foldCopies(
    edits,
    ({ unit }) => unit,
    ({ before = "", after = "" }) => JSON.stringify(diffEdit(before, after)),
  );
  return {
    exitCode: Exit.fine,
    findings: units.filter(isBaseLost).map((unit) => reportBaseLost(unit, "ours")),
    json: { diffs: edits.map((edit) => ({ unit: edit.name, diff: `${unifiedDiff(edit).join("\n")}\n` })) },
    body: folded.flatMap(([edit, ...copies]) => {
      const note = describeCopies(copies.map(({ unit }) => unit.address.file));
      return [...(note ? [paint("dim", `# ${edit.name}, ${note}`)] : []), ...paintDiff(edit)];
    }),
  };
}
