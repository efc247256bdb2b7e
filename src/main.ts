import { CommanderError } from "commander";
import type { Io } from "./commands/define.js";
import { COMMAND_NAMES } from "./commands/names.js";
import { buildProgram } from "./commands/program.js";
import { error, Exit, Refusal, systemCode, type ExitCode, type Finding } from "./findings/finding.js";
import { print, type Report } from "./terminal/report.js";

function explainUsage(problem: CommanderError, name: string | undefined): Finding {
  const [complaint = "", guess] = problem.message.replace(/^error: /, "").split("\n");
  const message =
    problem.code === "commander.help"
      ? "Give a command."
      : complaint.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
  const hint = guess?.replace(/^\((.*)\)$/, "$1") ?? `anamnesis ${name ? `${name} ` : ""}--help`;
  return error("usage", message, { hint });
}

function explainFailure(thrown: unknown, name: string | undefined): Report {
  if (thrown instanceof Refusal) return { findings: thrown.findings, exitCode: thrown.exitCode };
  if (thrown instanceof CommanderError) return { findings: [explainUsage(thrown, name)], exitCode: Exit.unusable };
  const hint = thrown instanceof Error ? thrown.stack : undefined;
  return {
    findings: [error("internal-error", `This is a bug in anamnesis: ${String(thrown)}`, { hint })],
    exitCode: Exit.unusable,
  };
}

/** Runs one command line, in the process's working directory and environment, and gives its exit code. */
export async function main(args: readonly string[], io: Io): Promise<ExitCode> {
  // A reader such as `head` may close the pipe early.
  io.stdout.on("error", (thrown) => {
    if (systemCode(thrown) !== "EPIPE") throw thrown;
  });
  let exitCode: ExitCode = Exit.fine;
  const program = await buildProgram(args, io, (report) => {
    exitCode = print(report, io, program.opts());
  });
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (thrown) {
    // Help and the version end this way too.
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return Exit.fine;
    const name = COMMAND_NAMES.find((each) => each === program.args[0]);
    // Parsing may have stopped before it reached --json.
    exitCode = print(explainFailure(thrown, name), io, { json: args.includes("--json"), isFailure: true });
    // To a client, 2 means "block".
    if (name === "hook") return Exit.fine;
  }
  return exitCode;
}
