import { TOOLS } from "../../agentfile/format.js";
import { refuse } from "../../findings/refusal.js";
import { didYouMean, listed } from "../../findings/wording.js";
import type { Tool } from "../../generated/agentfile.js";
import { lookAround, newProject } from "../../operations/init.js";
import { flagChoices, settleUpdate } from "../../operations/update.js";
import { startFolder } from "../../operations/workspace.js";
import { planProject } from "../../reconcile/plan.js";
import type { GlobalOptions, Report } from "../report.js";
import { afterRecovery, applied, previewed } from "../writing.js";

export interface InitFlags extends GlobalOptions {
  readonly tools?: string;
  readonly projectName?: string;
  readonly dryRun?: boolean;
  readonly allowExecAdapters?: boolean;
}

function parseTools(list: string): Tool[] {
  if (list === "all") return [...TOOLS];
  const choices = `Give \`all\`, or a list of ${listed(TOOLS)} with commas between.`;
  return [...new Set(list.split(",").map((name) => name.trim()))].map(
    (name) =>
      TOOLS.find((tool) => tool === name) ??
      refuse("usage", `--tools does not know \`${name}\`.`, { hint: didYouMean(name, TOOLS) ?? choices }),
  );
}

export async function init(flags: InitFlags): Promise<Report> {
  const tools = parseTools(flags.tools ?? "claude-code");
  if (flags.projectName?.trim() === "")
    refuse("usage", "--project-name cannot be empty.", { hint: "Give a name, or leave the option out." });

  async function run(): Promise<Report> {
    const around = await lookAround(flags);
    const fragments = around.detected.map(({ fragment }) => fragment);
    const plan = await planProject(await newProject(around, { name: flags.projectName, tools, fragments }));
    const settlement = await settleUpdate(plan, flagChoices(plan, flags));
    return flags.dryRun
      ? previewed(settlement, "run it again without --dry-run", around.findings)
      : applied(settlement, "init", around.findings);
  }
  return flags.dryRun ? run() : afterRecovery(startFolder(flags), run);
}
