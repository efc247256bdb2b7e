import { readAgentfile } from "../../agentfile/discover.js";
import { UNMIGRATED_AGENTFILE } from "../../agentfile/format.js";
import { LATEST_VERSION } from "../../agentfile/versions.js";
import { paintedDiff, unifiedDiff } from "../../display/diff-rows.js";
import { printable } from "../../display/printable.js";
import { reviewable, writtenLines } from "../../display/settlement.js";
import { migrated } from "../../operations/migrate.js";
import { writeProject } from "../../operations/update.js";
import { findRoot } from "../../operations/workspace.js";
import { agentfileChanges } from "../../reconcile/settle.js";
import { workTree } from "../../tree/work-tree.js";
import type { GlobalOptions, Report } from "../report.js";
import { afterRecovery } from "../writing.js";

export interface MigrateFlags extends GlobalOptions {
  readonly apply?: boolean;
  readonly dryRun?: boolean;
  readonly to?: "1" | "2";
}

export function migrateAgentfile(flags: MigrateFlags): Promise<Report> {
  const writes = flags.apply && !flags.dryRun;

  async function run(): Promise<Report> {
    const tree = workTree(findRoot(flags));
    const agentfile = await readAgentfile(tree, UNMIGRATED_AGENTFILE);
    const to = flags.to === "1" ? 1 : LATEST_VERSION;
    const changes = await agentfileChanges(tree, migrated(agentfile, to));
    const diffs = await reviewable(tree, changes);
    const backup = writes ? await writeProject({ tree, agentfile }, "migrate agentfile", changes) : undefined;
    const unwritten =
      changes.length > 0
        ? "Nothing was written. To write it: run it again with --apply"
        : `${agentfile.file} is already at version ${to}.`;
    return {
      findings: [],
      json: {
        file: agentfile.file,
        from: agentfile.value.version,
        to,
        diff: diffs.flatMap(unifiedDiff).join("\n"),
        backup,
      },
      body: diffs.flatMap(paintedDiff),
      closing: backup === undefined ? [printable(unwritten)] : writtenLines(changes, backup),
    };
  }
  return writes ? afterRecovery(findRoot(flags), run) : run();
}
