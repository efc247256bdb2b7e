import { collectFindings, error, warning, type Finding } from "../../findings/finding.js";
import { abridge, joinWords } from "../../findings/wording.js";
import { decode } from "../../io/documents/text.js";
import { getOwn } from "../../io/documents/values.js";
import type { Checkpoint, WorkflowStep } from "../../io/generated/intent-dna.js";
import type { StepRecord } from "../../io/generated/workflow-run.js";
import { runCommand, type CommandResult } from "../../io/run-command.js";
import { MANAGED_FILE_BYTES, normalisePath, readThrough, resolveEntry } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { DEFAULT_SECONDS, type Bindings } from "../dna/bindings.js";
import type { Ir, IrRole, IrWorkflow } from "../dna/ir.js";
import { compileScope } from "../dna/scopes.js";
import { toSentence } from "../dna/sentences.js";
import { toShellCommand } from "../dna/variables.js";
import { ASSERTS } from "../dna/workflow-rules.js";
import { applyRules } from "../enforce/decide.js";
import { detectRegression, runCheck } from "../enforce/tests.js";
import { BINDINGS } from "../layout.js";
import { listChangedSince, readFileState } from "./file-state.js";
import { findOutputFlaw } from "./output.js";

const MOST_NAMED = 10;

/** A step that is said to have passed. */
export interface StepAttempt {
  readonly tree: WorkTree;
  readonly ir: Ir;
  readonly bindings: Bindings;
  readonly workflow: IrWorkflow;
  readonly step: WorkflowStep;
  readonly role: IrRole;
  readonly record: StepRecord;
  readonly summary: string | undefined;
  /** Paths that somebody else has changed meanwhile. */
  readonly allowed: readonly string[];
}

export const warnUnbound = (name: string): Finding =>
  warning("check-unbound", `The check ${name} has no command, so it is not run.`, {
    hint: `Bind \`checks.${name}\` in ${BINDINGS}.`,
  });

const getReportPath = ({ output_schema: output }: IrRole) => (typeof output === "object" ? output.path : undefined);

/** The files and folders that a step has to leave. */
export function listOutputPaths({ step, role }: Pick<StepAttempt, "step" | "role">): string[] {
  const paths = [...(step.handoff?.produces ?? []).map(({ path }) => path), getReportPath(role)];
  return [...new Set(paths.flatMap((path) => (path ? [normalisePath(path)] : [])))];
}

async function checkOutputs(attempt: StepAttempt): Promise<Finding[]> {
  const { tree, step, role, summary = "", record } = attempt;
  const findings: Finding[] = [];
  const missing = `The step ${step.id} has to produce this.`;
  for (const file of listOutputPaths(attempt))
    if (!(await resolveEntry(tree, file)))
      findings.push(error("output-missing", missing, { file, hint: "Write it, then report the step again." }));
  const owesCommit = step.handoff?.produces?.some(({ type }) => type === "git_commit");
  if (record.before && owesCommit && (await readFileState(tree.root))?.commit === record.before.commit)
    findings.push(warning("output-missing", `The step ${step.id} was to produce a commit, and there is no new one.`));
  if (typeof role.output_schema !== "object") return findings;

  const file = getReportPath(role);
  const bytes = file === undefined ? Buffer.from(summary) : await readThrough(tree, file, MANAGED_FILE_BYTES);
  const flaw = bytes && findOutputFlaw(role.output_schema, decode(bytes, file ?? "--summary"));
  const hint = `The role ${role.name} reports in ${role.output_schema.format ?? "markdown"}${file ? "" : ", with --summary"}.`;
  return flaw ? [...findings, error("output-invalid", `The report ${flaw}.`, { file, hint })] : findings;
}

/** No hook sees what a shell writes, so the files themselves are compared. Steps that ran together share the blame. */
async function checkScope({ tree, ir, workflow, step, role, record, allowed }: StepAttempt): Promise<Finding[]> {
  if (!record.before || role.scope?.write === undefined) return [];
  const together = workflow.steps.filter(({ id }) => id === step.id || record.alongside?.includes(id));
  const tests = [
    ...ir.roles.filter(({ name }) => together.some((each) => each.role === name)).map(({ scope }) => scope?.write),
    allowed,
  ].map(compileScope);
  const changed = await listChangedSince(tree.root, record.before);
  const outside = changed.filter((path) => !tests.some((test) => test(path)));
  const hint = "Take the change back. If somebody else made it, say so with --allow PATH.";
  const message = `This changed during ${step.id}, and is outside the scope of ${role.name}.`;
  return outside.slice(0, MOST_NAMED).map((file) => error("scope-exceeded", message, { file, hint }));
}

function reportFailure(what: string, { outcome, how, output }: CommandResult, report = error): Finding[] {
  const hint = output || "Mend the cause, then report the step again.";
  return outcome === "passed" ? [] : [report("check-failed", `${what} Its command ${how}.`, { hint })];
}

async function runCheckpoint({ assert, message, action, command }: Checkpoint, { tree, ir, bindings }: StepAttempt) {
  const report = action === "warn" ? warning : error;
  const what = message ? toSentence(message) : `The checkpoint ${assert} does not hold.`;
  if (command !== undefined) {
    const { command: text, env } = toShellCommand(command, new Map(Object.entries(ir.variables)));
    const ran = await runCommand(text, { cwd: tree.root, seconds: DEFAULT_SECONDS.commit, env });
    return reportFailure(what, ran, report);
  }
  const name = getOwn(ASSERTS, assert);
  if (name === undefined) {
    const state = await readFileState(tree.root);
    const dirty = Object.keys(state?.changed ?? {});
    const hint = state
      ? `Not committed: ${joinWords(abridge(dirty, MOST_NAMED))}.`
      : "This folder is in no git repository.";
    return state && dirty.length === 0 ? [] : [report("check-failed", what, { hint })];
  }
  const check = bindings.checks.get(name);
  if (!check) return [warnUnbound(name)];
  if (name !== "test") return reportFailure(what, await runCheck(tree.root, check), report);
  const { ran, isRegression } = await detectRegression(tree.root, check);
  return isRegression === false ? [] : reportFailure(what, ran, report);
}

/** The thresholds that are measured on the work tree. Nobody can be asked here, so an escalation holds the step too. */
async function checkThresholds({ tree, ir, bindings }: StepAttempt): Promise<Finding[]> {
  const decisions = await applyRules(ir, bindings, tree.root);
  return decisions.flatMap(({ decision, rule, file, line, detail: hint }) => {
    if (decision === "log") return [];
    const report = decision === "block" || decision === "escalate" ? error : warning;
    const message = decision === "unmeasured" ? `This could not be checked: ${rule}` : rule;
    return [report("check-failed", message, { file, line, hint })];
  });
}

/** Everything that stands between a step and its pass, but for the DeepSchemas of its outputs. */
export async function checkStep(attempt: StepAttempt): Promise<Finding[]> {
  const { tree, step, role, bindings } = attempt;
  // The files are checked first, since a command may leave files of its own.
  const findings = [...(await checkScope(attempt)), ...(await collectFindings(() => checkOutputs(attempt)))];
  for (const checkpoint of step.checkpoints ?? []) findings.push(...(await runCheckpoint(checkpoint, attempt)));
  for (const name of role.post_checks ?? []) {
    const check = bindings.checks.get(name);
    if (check) findings.push(...reportFailure(`The check ${name} fails.`, await runCheck(tree.root, check)));
    else findings.push(warnUnbound(name));
  }
  return [...findings, ...(await checkThresholds(attempt))];
}
