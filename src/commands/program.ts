import { Command } from "commander";
import { VERSION } from "../io/version.js";
import { showProgress } from "../terminal/progress.js";
import type { GlobalOptions, Report } from "../terminal/report.js";
import { defineCompletionCommands } from "./completion/command.js";
import { repeated } from "./define.js";
import { defineContractCommands } from "./definitions/contracts.js";
import { defineDnaCommands } from "./definitions/dna.js";
import { defineFragmentCommands } from "./definitions/fragments.js";
import { defineGitCommands } from "./definitions/git.js";
import { defineHookCommand } from "./definitions/hook.js";
import { defineLibraryCommands } from "./definitions/library.js";
import { defineProjectCommands } from "./definitions/project.js";

/** The command line. Each command's code is loaded only when it runs, and hands its report to `finish`. */
export function buildProgram(finish: (report: Report) => void): Command {
  const program = new Command("anamnesis")
    .description(
      "Keeps coding agents' instruction files in step with a library of fragments.\nEdit anything it writes: you still get updates, and no edit is lost.",
    )
    .version(VERSION, "-V, --version", "print the version")
    .option("-C, --project-root <dir>", "start in this folder")
    .option("--library <dir>", "also look for fragments in this library (repeatable)", repeated)
    .option("--json", "print one JSON object on standard output")
    .option("-y, --yes", "never open the interactive session; accept a migration")
    .helpOption("-h, --help", "show help")
    .helpCommand("help [command]", "show help for a command")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride()
    .addHelpText(
      "after",
      "\nStart with `anamnesis init`.\nExit codes: 0 fine, 1 drift or conflicts, 2 unusable input, 3 could not write.",
    );

  function define<Flags extends GlobalOptions>(
    command: Command,
    run: (args: string[], flags: Flags) => Promise<Report>,
  ): void {
    command.action(async () =>
      finish(await run(command.args, { ...command.optsWithGlobals<Flags>(), progress: showProgress })),
    );
  }

  defineProjectCommands(program, define);
  defineFragmentCommands(program, define);
  defineLibraryCommands(program, define);
  defineContractCommands(program, define);
  defineDnaCommands(program, define);

  defineHookCommand(program);
  defineGitCommands(program, define);
  defineCompletionCommands(program, define);
  return program;
}
