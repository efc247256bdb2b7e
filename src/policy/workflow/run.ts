import { error, isError, refuse, type Finding } from "../../findings/finding.js";
import { command, formatWays, joinWords } from "../../findings/wording.js";
import { shorten } from "../../io/documents/text.js";
import { setOwn } from "../../io/documents/values.js";
import type { WorkflowStep } from "../../io/generated/intent-dna.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.js";
import type { Ir, IrWorkflow } from "../dna/ir.js";
import { findMissingVariables } from "../dna/prompts.js";
import type { VariableValues } from "../dna/variables.js";
import { recordDecisions } from "../enforce/audit.js";
import { listChecks } from "../enforce/coverage.js";
import { listPolicyRules } from "../enforce/rules.js";
import { recordBaseline } from "../enforce/tests.js";
import { RUN } from "../local-state.js";
import { compileInForce, requirePolicy, resolveName } from "../policy.js";
import { checkStep, warnUnbound, type StepAttempt } from "./checks.js";
import { readFileState } from "./file-state.js";
import { advance, getStepRecord, listRunningSteps, toAborted, withResult, type StepResult } from "./machine.js";
import { buildRunReport, readWorld, requireRole, type OpenWorkflow, type RunReport } from "./report.js";

const LONGEST_SUMMARY = 16_000;

/** A workflow by its key or its name. With one workflow, neither is needed. */
export function requireWorkflow({ workflows }: Ir, typed: string | undefined): IrWorkflow {
  const keys = workflows.map(({ key }) => key);
  const byName = workflows.filter(
    ({ name }) => typed !== undefined && [name, name.replace(/^[a-z\d]+_/, "")].includes(typed),
  );
  const meant = byName.length === 1 && !keys.includes(typed ?? "") ? byName[0]?.key : typed;
  const given = meant ?? (keys.length === 1 ? keys[0] : undefined);
  const key = given === undefined ? undefined : resolveName(given, keys, "workflow", "workflow-unknown");
  const hint = keys.length > 0 ? `Name ${joinWords(keys, "or")}.` : command("dna", "templates");
  return (
    workflows.find((each) => each.key === key) ??
    refuse("workflow-unknown", keys.length > 0 ? "There are several workflows." : "No layer has a workflow.", { hint })
  );
}

const refuseNoRun = () =>
  refuse("workflow-not-running", "No workflow is running.", { hint: command("dna", "run", "start") });
const requireRunning = (run: WorkflowRun | undefined) => (run?.status === "running" ? run : refuseNoRun());

async function openWorkflow(root: string, run: WorkflowRun): Promise<OpenWorkflow> {
  const policy = await requirePolicy(root);
  const values = new Map(Object.entries(run.variables));
  const ir = compileInForce(policy, {}, values);
  const workflow = ir.workflows.find(({ key }) => key === run.workflow);
  if (workflow) return { policy, values, ir, workflow };
  // A run that has ended cannot be aborted.
  requireRunning(run);
  return refuse("workflow-unknown", `No layer has the workflow ${run.workflow} any more.`, {
    hint: command("dna", "run", "abort"),
  });
}

/** Moves on, and notes how the files stand as each new step begins. */
async function advanceRun(root: string, run: WorkflowRun, workflow: IrWorkflow): Promise<WorkflowRun> {
  const next = advance(run, workflow, await readWorld(root, workflow));
  const begun = workflow.steps.filter(({ id }) => getStepRecord(next, id).attempts > getStepRecord(run, id).attempts);
  const before = begun.length > 0 ? await readFileState(root) : undefined;
  for (const { id } of begun) setOwn(next.steps, id, { ...getStepRecord(next, id), before });
  return next;
}

function refuseSecondRun(run: WorkflowRun | undefined): void {
  if (run?.status !== "running") return;
  refuse("workflow-running", `The workflow ${run.workflow} is under way.`, {
    hint: formatWays(["go on", command("dna", "run", "next")], ["give it up", command("dna", "run", "abort")]),
  });
}

/** With `isFresh`, what an earlier run has left does not stand in for the step that produces it. */
export async function startRun(
  root: string,
  name: string | undefined,
  values: VariableValues,
  isFresh = false,
): Promise<RunReport> {
  const policy = await requirePolicy(root);
  const ir = compileInForce(policy, {}, values);
  const workflow = requireWorkflow(ir, name);
  refuseSecondRun(await RUN.read(root));
  const missing = findMissingVariables(ir, workflow);
  if (missing.length > 0)
    refuse("dna-variable-missing", `This workflow needs ${joinWords(missing)}.`, {
      hint: `Add ${missing.map((each) => `--var ${each}=…`).join(" ")}`,
    });

  const { checks } = policy.bindings;
  const tests = checks.get("test");
  const comparesTests =
    workflow.steps.some(({ checkpoints = [] }) => checkpoints.some(({ assert }) => assert === "no_test_regression")) ||
    listPolicyRules(ir, policy.bindings).some(({ when }) => when?.fact === "test_regression");
  if (tests && comparesTests) await recordBaseline(root, tests);

  const run = await RUN.change(root, async (current) => {
    refuseSecondRun(current);
    const present = isFresh ? [] : [...(await readWorld(root, workflow)).onDisk];
    const about = {
      workflow: workflow.key,
      startedAt: new Date().toISOString(),
      variables: Object.fromEntries(values),
    };
    const first: WorkflowRun = { schemaVersion: "1", ...about, status: "running", round: 1, present, steps: {} };
    return advanceRun(root, first, workflow);
  });
  const wanted = listChecks({ roles: workflow.steps.map((step) => requireRole(ir, step)), workflows: [workflow] });
  const warnings = [...wanted.keys()].filter((check) => !checks.has(check)).map(warnUnbound);
  return buildRunReport(run, { policy, values, ir, workflow }, warnings);
}

export async function readRunStatus(root: string): Promise<RunReport> {
  const run = (await RUN.read(root)) ?? refuseNoRun();
  return buildRunReport(run, await openWorkflow(root, run));
}

export async function startNextSteps(root: string): Promise<RunReport> {
  const seen = (await RUN.read(root)) ?? refuseNoRun();
  const opened = await openWorkflow(root, seen);
  const run = await RUN.change(root, (current = seen) =>
    current.workflow === seen.workflow ? advanceRun(root, current, opened.workflow) : current,
  );
  return run.workflow === seen.workflow ? buildRunReport(run, opened) : readRunStatus(root);
}

/** Reads no layer, so that a run can be ended whatever has become of them. Gives the workflow's name. */
export async function abortRun(root: string): Promise<string> {
  requireRunning(await RUN.read(root));
  return (await RUN.change(root, (run) => toAborted(requireRunning(run)))).workflow;
}

function requireRunningStep(run: WorkflowRun, workflow: IrWorkflow, id: string | undefined): WorkflowStep {
  const running = listRunningSteps(run, workflow);
  const ids = workflow.steps.map((step) => step.id);
  const named = id === undefined ? undefined : resolveName(id, ids, "step", "dna-step-unknown");
  const [step, another] = running.filter((each) => named === undefined || each.id === named);
  if (step && !another) return step;
  const message =
    named === undefined
      ? "Say which step is done."
      : `The step ${named} is ${getStepRecord(run, named).state}, and not running.`;
  const hint =
    running.length > 0 ? `Running now: ${joinWords(running.map((each) => each.id))}.` : command("dna", "run", "next");
  return refuse("step-not-running", message, { hint });
}

export interface StepReport {
  readonly step?: string;
  readonly result?: StepResult;
  readonly summary?: string;
  readonly allow?: readonly string[];
}

/** Logs the first error that holds a step back, and each path that was excused. */
function auditStep({ tree, workflow, step, role, allowed }: StepAttempt, findings: readonly Finding[]): Promise<void> {
  const about = { layer: workflow.layer, file: workflow.file, role: role.name };
  const code = findings.find(isError)?.code;
  const blocked = { ...about, decision: "block", rule: `The step ${step.id} is not done: ${code}.` };
  const excused = { ...about, decision: "allow", rule: `A change outside the scope of ${step.id} was excused.` };
  return recordDecisions(tree.root, [...(code ? [blocked] : []), ...allowed.map((path) => ({ ...excused, path }))]);
}

/** Records a step's result. A pass counts only if its checks do, and otherwise the step goes on running. */
export async function finishStep(
  root: string,
  { step: id, result = "pass", summary, allow: allowed = [] }: StepReport,
  judgeOutputs: (attempt: StepAttempt) => Promise<Finding[]>,
): Promise<RunReport> {
  const opened = await openWorkflow(root, requireRunning(await RUN.read(root)));
  const { policy, values, workflow } = opened;
  const seen = await RUN.change(root, (current) => advanceRun(root, requireRunning(current), workflow));
  const step = requireRunningStep(seen, workflow, id);
  const ir = compileInForce(policy, { role: step.role }, values);
  const record = getStepRecord(seen, step.id);
  const role = requireRole(ir, step);

  // The checks can take minutes, so they run outside `RUN.change`, where other agents would have to wait.
  const { tree, bindings } = policy;
  const attempt: StepAttempt = { tree, ir, bindings, workflow, step, role, record, summary, allowed };
  const findings = result === "pass" ? await checkStep(attempt) : [];
  if (result === "pass" && !findings.some(isError)) findings.push(...(await judgeOutputs(attempt)));
  await auditStep(attempt, findings);
  if (findings.some(isError)) return { ...(await buildRunReport(seen, opened, findings)), ready: [] };

  const run = await RUN.change(root, (stored) => {
    const current = requireRunning(stored);
    requireRunningStep(current, workflow, step.id);
    if (current.startedAt !== seen.startedAt || getStepRecord(current, step.id).attempts !== record.attempts)
      refuse("step-not-running", `The step ${step.id} has begun again meanwhile.`, {
        hint: command("dna", "run", "next"),
      });
    const reported = withResult(current, step.id, result, summary && shorten(summary, LONGEST_SUMMARY));
    return advanceRun(root, reported, workflow);
  });
  const failed = error("workflow-failed", `The workflow ${run.workflow} has failed, and has no retry left.`, {
    hint: "Tell the user what is still wrong.",
  });
  return buildRunReport(run, opened, run.status === "failed" ? [...findings, failed] : findings);
}
