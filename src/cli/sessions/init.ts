import { TOOLS } from "../../agentfile/format.js";
import type { Answers, Surroundings } from "../../operations/init.js";
import { InitScreen } from "../../tui/init/screen.js";
import { show } from "../../tui/terminal.js";
import type { Report } from "../report.js";
import { applied } from "../writing.js";

/** `answers` are the flags' own. Where they name no tools, those that were found start ticked. */
export async function reviewInit(around: Surroundings, answers: Answers, toolsWereGiven: boolean): Promise<Report> {
  const found = TOOLS.filter((tool) => around.tools.get(tool));
  const settlement = await show(
    await InitScreen.open(around, toolsWereGiven || found.length === 0 ? answers : { ...answers, tools: found }),
  );
  return settlement
    ? applied(settlement, "init", around.findings)
    : { findings: [], closing: ["Nothing was written."] };
}
