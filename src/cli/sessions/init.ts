import { TOOLS } from "../../agentfile/versions.js";
import { attempt, Refusal, unlessRefused } from "../../findings/refusal.js";
import { planInstall } from "../../git-setup/setup.js";
import type { Answers, Surroundings } from "../../operations/init.js";
import { InitScreen } from "../../tui/init/screen.js";
import { show } from "../../tui/terminal.js";
import { gitInstall } from "../commands/git.js";
import type { Report } from "../report.js";
import { applied } from "../writing.js";

/** `answers` are the flags' own. Where they name no tools, those that were found start ticked. */
export async function reviewInit(around: Surroundings, answers: Answers, toolsWereGiven: boolean): Promise<Report> {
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
