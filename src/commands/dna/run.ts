import { Option, type Command } from "commander";
import { command, joinWords, pluralise } from "../../findings/wording.js";
import { toLines, toPlainText } from "../../io/documents/text.js";
import { findDnaRoot } from "../../policy/layout.js";
import { parseVariables } from "../../policy/policy.js";
import type { RunReport } from "../../policy/workflow/report.js";
import {
  abortRun,
  finishStep,
  readRunStatus,
  startNextSteps,
  startRun,
  type StepReport,
} from "../../policy/workflow/run.js";
import { readInput } from "../../terminal/io.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import type { Report } from "../../terminal/report.js";
import { examples, repeated, variables, type Define, type GlobalOptions } from "../define.js";
import { judgeOutputs } from "./output-gate.js";

interface RunFlags extends GlobalOptions, StepReport {
  readonly var?: readonly string[];
  readonly fresh?: boolean;
}

export function defineRunCommands(dna: Command, define: Define): void {
  const run = dna.command("run").description("run a workflow, a step at a time");

  define<RunFlags>(
    run
      .command("start")
      .description("start a workflow, and print its first steps")
      .argument("[workflow]", "its name, if there are several")
      .addOption(variables())
      .option("--fresh", "also run the steps whose files an earlier run has left")
      .addHelpText("after", examples("dna run start review-cycle --var task='Add search'")),
    async ([name], flags) =>
      reportRun(await startRun(findDnaRoot(flags), name, parseVariables(flags.var), flags.fresh)),
  );
  define(
    run.command("next").description("print the steps that are ready, with their roles and prompts"),
    async (_args, flags) => reportRun(await startNextSteps(findDnaRoot(flags))),
  );
  define<RunFlags>(
    run
      .command("done")
      .description("report a step; a pass counts only if its checks pass")
      .argument("[step]", "its id, if several are running")
      .addOption(
        new Option(
          "--result <result>",
          "fail is a negative verdict, and error a step that could not be done (default: pass)",
        ).choices(["pass", "fail", "error"]),
      )
      .option("--summary <text>", "the step's report, which later steps are given; - reads it from standard input")
      .option("--allow <path>", "somebody else changed this path meanwhile (repeatable)", repeated)
      .addHelpText("after", examples("dna run done review --result fail --summary 'No test for an empty query'")),
    async ([step], flags) => {
      const summary = flags.summary === "-" ? await readInput(flags.io) : flags.summary;
      return reportRun(await finishStep(findDnaRoot(flags), { ...flags, step, summary }, judgeOutputs));
    },
  );
  define(run.command("status").description("show how far the run has come"), async (_args, flags) =>
    reportRun(await readRunStatus(findDnaRoot(flags)), false),
  );
  define(run.command("abort").description("give the run up"), async (_args, flags) => {
    const workflow = await abortRun(findDnaRoot(flags));
    const closing = [toPrintable(`${workflow} was given up. Its files stay as they are.`)];
    return { findings: [], json: { run: { workflow, status: "aborted" } }, closing };
  });
}

const NOTES: Record<string, string> = {
  reused: "what it produces is there already; --fresh would run it",
  dropped: "a step before it failed",
};

function describeNextMove({ status, waitSeconds, steps }: RunReport["run"]): string {
  if (status === "done") return "The workflow is done.";
  if (status === "failed") return "The workflow has failed.";
  if (status === "aborted") return "The workflow was given up.";
  if (waitSeconds > 0)
    return `The retry begins in ${pluralise(waitSeconds, "second")}. Then run: ${command("dna", "run", "next")}`;
  return steps.some(({ state }) => state === "running")
    ? `Report a step with: ${command("dna", "run", "done", "STEP", "--summary", "TEXT")}`
    : `No step is running. Once nothing is missing, run: ${command("dna", "run", "next")}`;
}

function reportRun({ findings, run, ready }: RunReport, withPrompts = true): Report {
  const steps = run.steps.map(({ id, role, state, needs }) => {
    const note = needs.length > 0 ? `needs ${joinWords(needs)}` : NOTES[state];
    const colour = state === "passed" ? "green" : state === "failed" ? "red" : state === "running" ? "cyan" : "dim";
    return `  ${paint(colour, state.padEnd(7))}  ${toPrintable(id)}  ${paint("dim", [role, note].filter(Boolean).join(", "))}`;
  });
  const prompts = withPrompts
    ? ready.flatMap(({ prompt }) => ["", ...toLines(toPlainText(prompt)).map(toPrintable)])
    : [];
  return {
    findings,
    json: { run, ready },
    body: [`${paint("bold", run.workflow)}  round ${run.round} of ${run.rounds}`, ...steps, ...prompts],
    closing: [describeNextMove(run)],
  };
}
