import { Option, type Command } from "commander";
import { examples, type Define } from "../define.js";
import type { LibraryCheckFlags } from "../library/authoring-command.js";
import type { LibraryFlags } from "../library/command.js";
import type { MigrateFlags } from "../migrate/command.js";

export function defineLibraryCommands(program: Command, define: Define): void {
  const library = program.command("library").description("use and write shared libraries of fragments");

  define<LibraryFlags>(
    library
      .command("add")
      .description("list a library in the Agentfile, and pin its commit")
      .argument("<name>", "what to call it")
      .argument("<url>", "a git repository, or a folder")
      .option("--ref <ref>", "the branch, tag or commit to follow (default: the repository's HEAD)")
      .option("--path <path>", "the library's folder in the repository")
      .addHelpText("after", examples("library add org git@example.com:org/agent-rules.git --ref stable")),
    async ([name = "", url = ""], flags) => (await import("../library/command.js")).addLibrary(name, url, flags),
  );

  define(
    library
      .command("update")
      .description("move pins to the latest commits; `update` then renders them")
      .argument("[name...]", "these libraries alone"),
    async (names, flags) => (await import("../library/command.js")).updateLibraries(names, flags),
  );

  define(library.command("list").description("show the libraries and their pins"), async (_args, flags) =>
    (await import("../library/command.js")).listLibraries(flags),
  );

  define(
    library.command("remove").description("take a library out; its fragments stay").argument("<name>", "its name"),
    async ([name = ""], flags) => (await import("../library/command.js")).removeLibrary(name, flags),
  );

  define(library.command("new").description("start a fragment").argument("<id>", "its id"), async ([id = ""], flags) =>
    (await import("../library/authoring-command.js")).newFragment(id, flags),
  );

  define<LibraryCheckFlags>(
    library
      .command("check")
      .description("validate and render every fragment, and find changes without a new version")
      .argument("[dir]", "the library (default: this folder, or the project's own fragments)")
      .option("--base <rev>", "compare versions with this commit alone")
      .addHelpText("after", examples("library check --base origin/main")),
    async ([folder], flags) => (await import("../library/authoring-command.js")).checkFragments(folder, flags),
  );

  define<MigrateFlags>(
    program
      .command("migrate")
      .description("move a file to another version of its format")
      .command("agentfile")
      .description("show the Agentfile at version 2; it keeps your comments and renders nothing")
      .option("--apply", "write it, with a backup")
      .option("--dry-run", "write nothing, even with --apply")
      .addOption(new Option("--to <version>", "the version to move to (default: 2)").choices(["1", "2"])),
    async (_args, flags) => (await import("../migrate/command.js")).migrateAgentfile(flags),
  );
}
