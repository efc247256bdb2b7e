import { planKeep, planRestore } from "../engine/plan/keep-restore.js";
import { findRoot } from "../engine/project.js";
import { readInstalled, selectUnits } from "../engine/state/select.js";
import { prepareChanges } from "../engine/write/prepare-changes.js";
import { transact } from "../engine/write/write.js";
import { paint, toPrintable } from "../terminal/printable.js";
import { describeWrite, type Report } from "../terminal/report.js";
import { examples, UNITS, type Definition, type GlobalOptions } from "./define.js";
import { openProject } from "./open-project.js";

export const defineKeep: Definition = (program, define) =>
  define(
    program
      .command("keep")
      .description("accept an edit, so that it is no longer drift")
      .argument("[unit...]", `${UNITS} (default: all)`)
      .addHelpText("after", examples("keep AGENTS.md#prisma")),
    (selectors, flags) => keepOrRestore("keep", selectors, flags),
  );

export const defineRestore: Definition = (program, define) =>
  define(
    program
      .command("restore")
      .description("discard an edit; it stays in the backup")
      .argument("<unit...>", UNITS)
      .addHelpText("after", examples("restore AGENTS.md#prisma")),
    (selectors, flags) => keepOrRestore("restore", selectors, flags),
  );

function keepOrRestore(action: "keep" | "restore", selectors: string[], flags: GlobalOptions): Promise<Report> {
  return transact(findRoot(flags), [action, ...selectors].join(" "), async (write) => {
    const { tree, notes = [] } = await openProject(flags);
    const state = await readInstalled(tree);
    const units = await selectUnits(tree, state, selectors);
    const updates = action === "keep" ? planKeep(units) : planRestore(units);
    const changes = await prepareChanges(tree, state, updates);
    const backup = await write(tree, changes);
    return {
      findings: notes,
      json: { changes: updates.map(({ unit }) => ({ unit: unit.id, action })), backup },
      body: updates.map(({ unit }) => `  ${paint("cyan", action)}  ${toPrintable(unit.id)}`),
      closing: backup === undefined ? [`Nothing to ${action}.`] : describeWrite(changes, backup),
    };
  });
}
