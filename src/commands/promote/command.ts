import { findRoot, openProject } from "../../engine/project.js";
import { command, shellWord } from "../../findings/wording.js";
import { toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery, applied, previewed } from "../update/output.js";
import type { PromoteOptions } from "./part.js";
import { planPromotion } from "./promote.js";

export interface PromoteFlags extends GlobalOptions, PromoteOptions {
  readonly dryRun?: boolean;
}

export function promote(sources: readonly string[], flags: PromoteFlags): Promise<Report> {
  async function run(): Promise<Report> {
    const promotion = await planPromotion(await openProject(flags), sources, flags);
    const { draft, folder } = promotion;
    if (!flags.dryRun) promotion.writeLibrary?.();
    const report = flags.dryRun
      ? await previewed(promotion, "run it again without --dry-run")
      : await applied(promotion, "promote");
    const said = [
      `${draft.id}@${draft.version} ${flags.dryRun ? "would be" : "is"} in ${folder}.`,
      ...(flags.to !== undefined && promotion.plan.project.libraryFolders.includes(flags.to)
        ? [
            `To get its updates, pass --library ${shellWord(flags.to)}.`,
            `If the Agentfile lists that library, push it and run: ${command("library", "update")} && ${command("update", draft.id, "--apply")}`,
          ]
        : []),
    ];
    return {
      ...report,
      json: { ...report.json, fragment: { id: draft.id, version: draft.version, folder } },
      closing: [...said.map(toPrintable), ...(report.closing ?? [])],
    };
  }
  return flags.dryRun ? run() : afterRecovery(findRoot(flags), run);
}
