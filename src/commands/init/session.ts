import { attempt, Refusal, unlessRefused } from "../../findings/refusal.js";
import { TOOLS } from "../../sources/agentfile/versions.js";
import type { Report } from "../../terminal/report.js";
import { show } from "../../terminal/screen/terminal.js";
import { gitInstall } from "../git/command.js";
import { planInstall } from "../git/setup.js";
import { applied } from "../update/output.js";
import type { Answers, FolderInspection } from "./first-agentfile.js";
import { InitScreen } from "./screen.js";

/** `answers` are the flags' own. Where they name no tools, those that were found start ticked. */
export async function reviewInit(around: FolderInspection, answers: Answers, toolsWereGiven: boolean): Promise<Report> {
  const found = TOOLS.filter((tool) => around.tools.get(tool));
  const setup = await unlessRefused(() => planInstall(around.place.tree, true));
  const screen = await InitScreen.open(
    around,
    toolsWereGiven || found.length === 0 ? answers : { ...answers, tools: found },
    setup?.tasks.length === 0 ? undefined : setup,
  );
  const settlement = await show(screen);
  if (!settlement) return { findings: [], closing: ["Nothing was written."] };
  const report = await applied(settlement, "init", around.findings);
  if (!screen.answers.setsUpGit) return report;

  // The project is written by now, and that has to be said even if this fails.
  const git = await attempt(() => gitInstall({ projectRoot: around.place.tree.root }));
  const said = git instanceof Refusal ? [] : ["", ...(git.body ?? []), ...(git.closing ?? [])];
  return { ...report, findings: [...report.findings, ...git.findings], closing: [...(report.closing ?? []), ...said] };
}
