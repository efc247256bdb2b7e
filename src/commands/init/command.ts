import { resolveStartFolder } from "../../engine/project.js";
import { refuse } from "../../findings/refusal.js";
import { didYouMean, joinWords } from "../../findings/wording.js";
import type { Tool } from "../../io/generated/agentfile.js";
import { FIRST_TOOLS, TOOLS, versionFor } from "../../sources/agentfile/versions.js";
import { isInteractive, type GlobalOptions, type Report } from "../../terminal/report.js";
import { afterRecovery, applied, previewed } from "../update/output.js";
import { inspectFolder, planInit, type Answers } from "./first-agentfile.js";

export interface InitFlags extends GlobalOptions {
  readonly tools?: string;
  readonly projectName?: string;
  readonly monorepo?: boolean;
  readonly dryRun?: boolean;
  readonly allowExecAdapters?: boolean;
}

function parseTools(list: string): Tool[] {
  const choices = `Give \`all\`, or a list of ${joinWords(TOOLS)} with commas between.`;
  const names = new Set(list.split(",").map((name) => name.trim()));
  const hasAll = names.delete("all");
  const named = [...names].map(
    (name) =>
      TOOLS.find((tool) => tool === name) ??
      refuse("usage", `--tools does not know \`${name}\`.`, { hint: didYouMean(name, TOOLS) ?? choices }),
  );
  return hasAll ? [...(versionFor(named) === 1 ? FIRST_TOOLS : TOOLS)] : named;
}

export async function init(flags: InitFlags): Promise<Report> {
  const tools = parseTools(flags.tools ?? "claude-code");
  if (flags.projectName?.trim() === "")
    refuse("usage", "--project-name cannot be empty.", { hint: "Give a name, or leave the option out." });

  async function run(): Promise<Report> {
    const asks = isInteractive(flags) && !flags.dryRun;
    const around = await inspectFolder(flags, asks || flags.monorepo === true);
    const answers: Answers = {
      ...flags,
      tools,
      scopes: flags.monorepo ? [...around.subprojects.keys()] : [],
      unwanted: new Set(),
    };
    if (asks) return (await import("./session.js")).reviewInit(around, answers, flags.tools !== undefined);
    const settlement = await planInit(around, answers);
    return flags.dryRun
      ? previewed(settlement, "run it again without --dry-run", around.findings)
      : applied(settlement, "init", around.findings);
  }
  return flags.dryRun ? run() : afterRecovery(resolveStartFolder(flags), run);
}
