import { isAbsolute, sep } from "node:path";
import { findRoot } from "../../engine/project.js";
import { gitAdd } from "../../io/git/add-command.js";
import { workTree } from "../../io/tree/work-tree.js";
import { toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { performSetup, planInstall, planUninstall, shownPath, taskLines, type Setup } from "./setup.js";

const BOTH = "The pre-commit check and the merge driver";

function setUp(setup: Setup, done: string, idle: string): Report {
  performSetup(setup);
  const { location, tasks, findings } = setup;
  const files = tasks.map(({ file }) => shownPath(location, file));
  const shared = tasks
    .filter(({ file }) => !file.startsWith(location.commonFolder + sep))
    .map(({ file }) => shownPath(location, file))
    .filter((file) => !isAbsolute(file));
  return {
    findings,
    json: { files },
    body: taskLines(setup).map((line) => `  ${toPrintable(line)}`),
    closing: [
      ...(findings.length > 0 ? [] : [tasks.length > 0 ? done : idle]),
      ...(shared.length > 0 ? [toPrintable(`Your team shares this change: ${gitAdd(location.top, shared)}`)] : []),
    ],
  };
}

export async function gitInstall(flags: GlobalOptions): Promise<Report> {
  const setup = await planInstall(workTree(findRoot(flags)));
  return setUp(setup, `${BOTH} are set up.`, `${BOTH} were set up already.`);
}

export const gitUninstall = (flags: GlobalOptions): Report =>
  setUp(planUninstall(findRoot(flags)), `${BOTH} are gone.`, "Nothing was set up.");
