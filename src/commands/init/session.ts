import { TOOLS } from "../../clients/clients.js";
import type { Write } from "../../engine/write/write.js";
import { attempt, Refusal, unlessRefused } from "../../findings/finding.js";
import type { Report } from "../../terminal/report.js";
import { showScreen, type GlobalOptions } from "../define.js";
import { installInGit } from "../git/command.js";
import { planInstall } from "../git/setup.js";
import { writeAndReport } from "../update/output.js";
import type { Answers, FolderInspection } from "./first-agentfile.js";
import { InitScreen } from "./screen.js";

/** `answers` are the flags' own. Where they name no tools, those that were found start ticked. */
export async function reviewInit(
  folder: FolderInspection,
  answers: Answers,
  flags: GlobalOptions & { readonly tools?: string },
  write: Write,
): Promise<Report> {
  const found = TOOLS.filter((tool) => folder.tools.get(tool));
  const setup = await unlessRefused(() => planInstall(folder.tree, true));
  const ticked = flags.tools !== undefined || found.length === 0 ? answers : { ...answers, tools: found };
  const screen = await InitScreen.open(folder, ticked, setup?.tasks.length === 0 ? undefined : setup);
  const resolved = await showScreen(flags, screen);
  if (!resolved) return { findings: [], closing: ["Nothing was written."] };
  const report = await writeAndReport(write, resolved, folder.findings);
  if (!screen.answers.setsUpGit) return report;

  // The project is written by now, and that has to be said even if this fails.
  const git = await attempt(() => installInGit({ projectRoot: folder.tree.root }));
  const said = git instanceof Refusal ? [] : ["", ...(git.body ?? []), ...(git.closing ?? [])];
  return { ...report, findings: [...report.findings, ...git.findings], closing: [...(report.closing ?? []), ...said] };
}
