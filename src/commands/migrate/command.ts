import { Option } from "commander";
import { findRoot } from "../../engine/project.js";
import { prepareAgentfile } from "../../engine/write/prepare-changes.js";
import { transact, type Write } from "../../engine/write/write.js";
import { workTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/file.js";
import { LATEST_VERSION, UNMIGRATED_AGENTFILE } from "../../sources/agentfile/format.js";
import { paintDiff, unifiedDiff } from "../../terminal/diff.js";
import { toPrintable } from "../../terminal/printable.js";
import { describeWrite, listReviewableChanges, type Report } from "../../terminal/report.js";
import type { Definition, GlobalOptions } from "../define.js";
import { migrateTo } from "./prompt.js";

interface MigrateFlags extends GlobalOptions {
  readonly apply?: boolean;
  readonly dryRun?: boolean;
  readonly to?: "1" | "2";
}

export const defineMigrate: Definition = (program, define) =>
  define<MigrateFlags>(
    program
      .command("migrate")
      .description("move a file to another version of its format")
      .command("agentfile")
      .description("show the Agentfile at version 2; it keeps your comments and renders nothing")
      .option("--apply", "write it, with a backup")
      .option("--dry-run", "write nothing, even with --apply")
      .addOption(new Option("--to <version>", "the version to move to (default: 2)").choices(["1", "2"])),
    (_args, flags) => migrateAgentfile(flags),
  );

function migrateAgentfile(flags: MigrateFlags): Promise<Report> {
  async function run(write?: Write): Promise<Report> {
    const tree = workTree(findRoot(flags));
    const agentfile = await readAgentfile(tree, UNMIGRATED_AGENTFILE);
    const to = flags.to === "1" ? 1 : LATEST_VERSION;
    const changes = await prepareAgentfile(tree, migrateTo(agentfile, to));
    const diffs = await listReviewableChanges(tree, changes);
    const diff = diffs.flatMap(unifiedDiff).join("\n");
    const backup = await write?.(tree, changes);
    const unwritten =
      changes.length > 0
        ? "Nothing was written. To write it: run it again with --apply"
        : `${agentfile.file} is already at version ${to}.`;
    return {
      findings: [],
      json: { file: agentfile.file, from: agentfile.value.version, to, diff, backup },
      body: diffs.flatMap(paintDiff),
      closing: backup === undefined ? [toPrintable(unwritten)] : describeWrite(changes, backup),
    };
  }
  return flags.apply && !flags.dryRun ? transact(findRoot(flags), "migrate agentfile", run) : run();
}
