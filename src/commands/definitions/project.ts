import { Option, type Command } from "commander";
import { ON_CONFLICT } from "../../engine/plan/on-conflict.js";
import type { CheckFlags } from "../check/command.js";
import { allowExec, examples, type Define } from "../define.js";
import type { DoctorFlags } from "../doctor/command.js";
import type { InitFlags } from "../init/command.js";
import type { LogFlags } from "../log/command.js";
import type { StatusFlags } from "../status/command.js";
import type { UpdateFlags } from "../update/command.js";

const UNITS = "a unit id (AGENTS.md#prisma), a file or a fragment id";

export function defineProjectCommands(program: Command, define: Define): void {
  define<InitFlags>(
    program
      .command("init")
      .summary("write an Agentfile and the first regions")
      .description(
        "Writes an Agentfile with `base` and the fragments that fit this project, then applies it. Your own text stays as it is.",
      )
      .option(
        "--tools <list>",
        "claude-code (the default), codex, cursor, copilot, gemini-cli or opencode, with commas between; all is the first three",
      )
      .option("--project-name <name>", "the project's name (default: the folder's)")
      .option("--monorepo", "make a scope of each workspace, and of each folder with its own manifest or AGENTS.md")
      .option("--dry-run", "show what would be written")
      .addOption(allowExec())
      .addHelpText("after", examples("init", "init --tools claude-code,codex --dry-run")),
    async (_args, flags) => (await import("../init/command.js")).init(flags),
  );

  define<UpdateFlags>(
    program
      .command("update")
      .summary("merge the libraries' changes with your edits")
      .description(
        "Shows what the Agentfile and the libraries would change, merged with your edits. It writes only with --apply.",
      )
      .argument("[id...]", "update these fragments alone, even to another library or a lower version")
      .option("--apply", "write the changes; in a terminal, review them first")
      .option("--dry-run", "write nothing, even with --apply")
      .option("--bump-pinned", "move pinned fragments to the library's version too")
      .option("--force-rescan", "suggest declined fragments again")
      .addOption(
        new Option("--on-conflict <how>", "what to do where both sides changed the same lines (default: skip)").choices(
          ON_CONFLICT,
        ),
      )
      .addOption(new Option("--format <format>", "print a summary for a pull request").choices(["markdown"]))
      .addOption(allowExec())
      .addHelpText("after", examples("update", "update --apply", "update prisma --apply --on-conflict theirs")),
    async (ids, flags) => (await import("../update/command.js")).update(ids, flags),
  );

  define<StatusFlags>(
    program
      .command("status")
      .description("show each unit's state, updates and suggestions")
      .option("--force-rescan", "suggest declined fragments again")
      .addOption(allowExec()),
    async (_args, flags) => (await import("../status/command.js")).status(flags),
  );

  define(
    program.command("diff").description("show your edits against what was rendered").argument("[unit...]", UNITS),
    async (units, flags) => (await import("../diff.js")).diff(units, flags),
  );

  define<CheckFlags>(
    program
      .command("check")
      .summary("fail if a managed file has drifted")
      .description(
        "Exits 1 if a unit was edited and not kept, or the lock is out of date. It needs no library and writes nothing.",
      )
      .addOption(new Option("--staged", "judge what is being committed, not the work tree").conflicts("rev"))
      .option("--rev <rev>", "judge a commit, not the work tree")
      .option("--if-present", "with --staged, for a hook: pass where there is no project, and say nothing on a pass")
      .option("--strict", "also fail on kept edits and on regions that no fragment writes")
      .addOption(
        new Option("--format <format>", "print GitHub annotations, or a SARIF log").choices(["github", "sarif"]),
      )
      .addHelpText("after", examples("check --staged", "check --rev origin/main --format github")),
    async (_args, flags) => (await import("../check/command.js")).check(flags),
  );

  define<LogFlags>(
    program
      .command("log")
      .description("show who changed which unit, when and how")
      .argument("[unit...]", UNITS)
      .option("--since <rev>", "only the commits after this one")
      .option("-p, --patch", "show the diffs")
      .addHelpText("after", examples("log AGENTS.md#prisma -p", "log --since origin/main")),
    async (units, flags) => (await import("../log/command.js")).log(units, flags),
  );

  define<DoctorFlags>(
    program
      .command("doctor")
      .summary("find problems, and repair them")
      .description(
        "Checks the managed files and how clients will load the instructions. In a terminal it offers each repair with its diff. It needs no Agentfile.",
      )
      .argument("[subject]", "with --repair: the unit, file or entry to repair (default: all)")
      .option("--fix", "make the repairs that lose nothing and need no choice")
      .option("--repair <name>", "make one repair, as doctor prints it")
      .option("--strict", "also report kept edits")
      .addOption(allowExec()),
    async ([subject], flags) => (await import("../doctor/command.js")).doctor(subject, flags),
  );

  define(
    program
      .command("keep")
      .description("accept an edit, so that it is no longer drift")
      .argument("[unit...]", `${UNITS} (default: all)`)
      .addHelpText("after", examples("keep AGENTS.md#prisma")),
    async (units, flags) => (await import("../keep-restore.js")).keepOrRestore("keep", units, flags),
  );

  define(
    program
      .command("restore")
      .description("discard an edit; it stays in the backup")
      .argument("<unit...>", UNITS)
      .addHelpText("after", examples("restore AGENTS.md#prisma")),
    async (units, flags) => (await import("../keep-restore.js")).keepOrRestore("restore", units, flags),
  );

  define(
    program
      .command("undo")
      .summary("take back the last run")
      .description(
        "Takes back the last run that wrote, and keeps what you edited since. Run it again to go further back.",
      )
      .argument("[backup]", "take back this run instead; it may be an undo")
      .option("--list", "list the backups"),
    async ([backup], flags) => (await import("../undo.js")).undo(backup, flags),
  );

  define(program.command("list").description("list the fragments that the libraries offer"), async (_args, flags) =>
    (await import("../list.js")).list(flags),
  );
}
