import { CommanderError } from "commander";
import { buildProgram } from "./commands/program.js";
import { error } from "./findings/finding.js";
import { Exit, Refusal, systemCode } from "./findings/refusal.js";
import { print, type Report } from "./terminal/report.js";

const args = process.argv.slice(2);
const program = buildProgram((report) => {
  process.exitCode = print(report, program.opts());
});

function failure(thrown: unknown): Report {
  if (thrown instanceof Refusal) return { findings: thrown.findings, exitCode: thrown.exitCode };
  if (thrown instanceof CommanderError) {
    if (thrown.exitCode === 0) return { findings: [] };
    const name = program.commands.find((command) => command.name() === program.args[0])?.name();
    const [problem = "", guess] = thrown.message.replace(/^error: /, "").split("\n");
    const message =
      thrown.code === "commander.help"
        ? "Give a command."
        : problem.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
    const hint = guess?.replace(/^\((.*)\)$/, "$1") ?? `anamnesis ${name ? `${name} ` : ""}--help`;
    return { findings: [error("usage", message, { hint })], exitCode: Exit.unusable };
  }
  const hint = thrown instanceof Error ? thrown.stack : undefined;
  return {
    findings: [error("internal-error", `This is a bug in anamnesis: ${String(thrown)}`, { hint })],
    exitCode: Exit.unusable,
  };
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (thrown) => {
  if (systemCode(thrown) !== "EPIPE") throw thrown;
});

program.parseAsync(args, { from: "user" }).catch((thrown: unknown) => {
  const report = failure(thrown);
  // Parsing may have stopped before it reached --json.
  if (report.findings.length > 0) process.exitCode = print(report, { json: args.includes("--json") }, process.stderr);
  // To a client, 2 means "block".
  if (program.args[0] === "hook") process.exitCode = Exit.fine;
});
