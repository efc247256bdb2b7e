import { findRoot } from "../engine/project.js";
import { parseRunTime } from "../engine/write/runs.js";
import { listBackups, undoRun } from "../engine/write/undo.js";
import { Refusal, refuse } from "../findings/refusal.js";
import { command, pluralise } from "../findings/wording.js";
import { workTree } from "../io/tree/work-tree.js";
import { describeWrite } from "../terminal/changes.js";
import { paint, toPrintable } from "../terminal/printable.js";
import type { GlobalOptions, Report } from "../terminal/report.js";
import { afterRecovery } from "./update/output.js";

async function listed(root: string): Promise<Report> {
  const backups = (await listBackups(workTree(root))).map(({ name, run, undone }) => {
    const { command: made = "(damaged)", files = [], undoes } = run instanceof Refusal ? {} : run.record;
    return {
      name,
      date: parseRunTime(name).toISOString(),
      command: made,
      files: files.map(({ path }) => path),
      undoes,
      undone,
    };
  });
  const body = backups.map(
    ({ name, command: made, files, undoes, undone }) =>
      `${name}  ${toPrintable(undoes ? `${made} ${undoes}` : made)}${paint("dim", `  ${pluralise(files.length, "file")}${undone ? ", undone" : ""}`)}`,
  );
  return { findings: [], json: { backups }, body: body.length > 0 ? body : ["There are no backups."] };
}

export async function undo(
  wanted: string | undefined,
  flags: GlobalOptions & { readonly list?: boolean },
): Promise<Report> {
  const root = findRoot(flags);
  if (flags.list && wanted !== undefined)
    refuse("usage", "--list takes no backup.", { hint: command("undo", "--list") });
  if (flags.list) return listed(root);
  return afterRecovery(root, async () => {
    const { run, changes, backup = "" } = await undoRun(workTree(root), wanted);
    return {
      findings: [],
      json: { undone: run.name, files: changes.map(({ path }) => path), backup },
      body: [toPrintable(`Took back \`${run.record.command}\` (${run.name}).`)],
      closing: describeWrite(changes, backup, command("undo", backup)),
    };
  });
}
