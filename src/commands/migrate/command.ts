import { readAgentfile } from "../../sources/agentfile/discover.js";
import { UNMIGRATED_AGENTFILE } from "../../sources/agentfile/format.js";
import { LATEST_VERSION } from "../../sources/agentfile/versions.js";
import { paintedDiff, unifiedDiff } from "../../terminal/diff.js";
import { printable } from "../../terminal/printable.js";
import { reviewable, writtenLines } from "../../terminal/changes.js";
import { migrated } from "./migrate.js";
import { writeProject } from "../update/update.js";
import { findRoot } from "../../engine/project.js";
import { agentfileChanges } from "../../engine/plan/resolve.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery } from "../update/output.js";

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
