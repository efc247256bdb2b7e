import { toAgentfileChanges } from "../../engine/plan/resolve.js";
import { findRoot } from "../../engine/project.js";
import { workTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/discover.js";
import { UNMIGRATED_AGENTFILE } from "../../sources/agentfile/format.js";
import { LATEST_VERSION } from "../../sources/agentfile/versions.js";
import { describeWrite, listReviewableChanges } from "../../terminal/changes.js";
import { paintedDiff, unifiedDiff } from "../../terminal/diff.js";
import { toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery } from "../update/output.js";
import { writeProject } from "../update/prepare.js";
import { migrateTo } from "./migrate.js";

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
    const changes = await toAgentfileChanges(tree, migrateTo(agentfile, to));
    const diffs = await listReviewableChanges(tree, changes);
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
      closing: backup === undefined ? [toPrintable(unwritten)] : describeWrite(changes, backup),
    };
  }
  return writes ? afterRecovery(findRoot(flags), run) : run();
}
