import { command, joinWords, pluralise } from "../../findings/wording.js";
import { toLines, toPlainText } from "../../io/documents/text.js";
import { findDnaRoot } from "../../policy/layout.js";
import { parseVariables } from "../../policy/policy.js";
import type { RunReport } from "../../policy/workflow/report.js";
import { abortRun, finishStep, nextSteps, runStatus, startRun, type StepReport } from "../../policy/workflow/run.js";
import { standardInput } from "../../terminal/input.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { judgeOutputs } from "./output-gate.js";

export interface RunFlags extends GlobalOptions, StepReport {
  readonly var?: readonly string[];
  readonly fresh?: boolean;
}

const NOTES: Record<string, string> = {
  reused: "what it produces is there already; --fresh would run it",
  dropped: "a step before it failed",
};

function closingOf({ status, waitSeconds, steps }: RunReport["run"]): string {
  if (status !== "running")
    return { done: "The workflow is done.", failed: "The workflow has failed.", aborted: "The workflow was given up." }[
      status
    ];
  if (waitSeconds > 0)
    return `The retry begins in ${pluralise(waitSeconds, "second")}. Then run: ${command("dna", "run", "next")}`;
  return steps.some(({ state }) => state === "running")
    ? `Report a step with: ${command("dna", "run", "done", "STEP", "--summary", "TEXT")}`
    : `No step is running. Once nothing is missing, run: ${command("dna", "run", "next")}`;
}

function shown({ findings, run, ready }: RunReport, withPrompts = true): Report {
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
    closing: [closingOf(run)],
  };
}

export const start = async (name: string | undefined, flags: RunFlags): Promise<Report> =>
  shown(await startRun(findDnaRoot(flags), name, parseVariables(flags.var), flags.fresh));

export const next = async (flags: RunFlags): Promise<Report> => shown(await nextSteps(findDnaRoot(flags)));

export const status = async (flags: RunFlags): Promise<Report> => shown(await runStatus(findDnaRoot(flags)), false);

export async function done(step: string | undefined, flags: RunFlags): Promise<Report> {
  const summary = flags.summary === "-" ? await standardInput() : flags.summary;
  return shown(await finishStep(findDnaRoot(flags), { ...flags, step, summary }, judgeOutputs));
}

export async function abort(flags: RunFlags): Promise<Report> {
  const workflow = await abortRun(findDnaRoot(flags));
  return {
    findings: [],
    json: { run: { workflow, status: "aborted" } },
    closing: [toPrintable(`${workflow} was given up. Its files stay as they are.`)],
  };
}
