import { distinct, refuse, type Finding } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { toInlineCode, toOneLine } from "../../io/documents/text.js";
import type { Produced, WorkflowStep } from "../../io/generated/intent-dna.js";
import type { StepRecord, WorkflowRun } from "../../io/generated/workflow-run.js";
import { resolveEntry } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { Ir, IrRole, IrWorkflow } from "../dna/ir.js";
import { formatList, renderRolePrompt, toCode } from "../dna/prompts.js";
import { listGuidanceChanges, toSentence } from "../dna/sentences.js";
import { computeStepOrder, countRounds } from "../dna/step-order.js";
import type { VariableValues } from "../dna/variables.js";
import { compileInForce, type Policy } from "../policy.js";
import { getStepRecord, listRunningSteps, listUnmetHandoffs, secondsToWait, type World } from "./machine.js";

/** A step that is ready, for whoever is to do it. */
interface Assignment {
  readonly step: string;
  readonly role: string;
  readonly model: IrRole["model"];
  readonly round: number;
  /** Holds all that the role needs to know. */
  readonly prompt: string;
}

const describeArtifact = ({ type, path, description }: Omit<Produced, "description"> & { description?: string }) =>
  `${path === undefined ? `A ${type.replace("_", " ")}` : toCode(path)}${description ? `: ${toSentence(description)}` : "."}`;

/** What the steps before it reported, and why an earlier round failed. */
function quoteEarlierReports(run: WorkflowRun, workflow: IrWorkflow, step: WorkflowStep): string[] {
  const sources = [
    ...computeStepOrder(workflow).listDependencies(step.id),
    ...(step.handoff?.consumes ?? []).map(({ from }) => from),
  ];
  return workflow.steps.flatMap(({ id }) => {
    const { result = "pass", summary } = getStepRecord(run, id);
    const quotation = summary?.trim().replace(/^/gm, "> ") ?? "> (no report)";
    if (result !== "pass") return [`The step ${id} ended in ${result}. See to this:`, quotation];
    return summary && sources.includes(id) ? [`The step ${id} reported:`, quotation] : [];
  });
}

function buildAssignment(run: WorkflowRun, opened: OpenWorkflow, step: WorkflowStep): Assignment {
  const { policy, values, ir, workflow } = opened;
  const role = requireRole(ir, step);
  const guidance = listGuidanceChanges(ir, compileInForce(policy, { role: role.name }, values));
  const { id, description, prompt, handoff: { consumes = [], produces = [] } = {}, checkpoints = [] } = step;
  const checked = checkpoints.map(
    ({ assert, message }) => toCode(assert) + (message ? `: ${toSentence(message)}` : ""),
  );
  const paragraphs = [
    `# ${toOneLine(id)}, in round ${run.round} of ${toOneLine(workflow.name)}`,
    description && toSentence(description),
    prompt?.trim(),
    ...quoteEarlierReports(run, workflow, step),
    ...formatList("You start from:", consumes.map(describeArtifact)),
    ...formatList("You have to produce:", produces.map(describeArtifact)),
    ...formatList("Checked when you finish:", checked),
    renderRolePrompt(role, guidance).trim(),
    `End with your result (pass, fail or error) and a report. Whoever runs the workflow records them with ${toInlineCode(`${command("dna", "run", "done", toOneLine(id))} --result RESULT --summary REPORT`)}.`,
  ].filter(Boolean);
  return { step: id, role: role.name, model: role.model, round: run.round, prompt: paragraphs.join("\n\n") };
}

/** A run, with the workflow as the layers and the run's variables have it now. */
export interface OpenWorkflow {
  readonly policy: Policy;
  readonly values: VariableValues;
  readonly ir: Ir;
  readonly workflow: IrWorkflow;
}

type StepStatus = Pick<WorkflowStep, "id" | "role"> &
  Pick<StepRecord, "state" | "attempts" | "result" | "summary"> & { readonly needs: string[] };

export interface RunReport {
  readonly findings: readonly Finding[];
  readonly run: Pick<WorkflowRun, "workflow" | "status" | "round"> & {
    readonly rounds: number;
    /** Until a retry may begin. */
    readonly waitSeconds: number;
    readonly steps: readonly StepStatus[];
  };
  readonly ready: readonly Assignment[];
}

export const requireRole = ({ roles }: Ir, { role }: WorkflowStep): IrRole =>
  roles.find(({ name }) => name === role) ??
  refuse("dna-role-unknown", `No layer has the role ${role}.`, { hint: command("validate") });

export async function readWorld(root: string, { steps }: IrWorkflow): Promise<World> {
  const tree = workTree(root);
  const onDisk = new Set<string>();
  for (const { path } of steps.flatMap(({ handoff }) => handoff?.consumes ?? []))
    if (path !== undefined && (await resolveEntry(tree, path))) onDisk.add(path);
  return { now: Date.now(), onDisk };
}

export async function buildRunReport(
  run: WorkflowRun,
  opened: OpenWorkflow,
  findings: readonly Finding[] = [],
): Promise<RunReport> {
  const { policy, workflow } = opened;
  const world = await readWorld(policy.tree.root, workflow);
  const running = run.status === "running" ? listRunningSteps(run, workflow) : [];
  return {
    findings: distinct(findings),
    run: {
      workflow: run.workflow,
      status: run.status,
      round: run.round,
      rounds: countRounds(workflow),
      waitSeconds: run.status === "running" ? secondsToWait(run, world.now) : 0,
      steps: workflow.steps.map((step) => {
        const { state, attempts, result, summary } = getStepRecord(run, step.id);
        const needs =
          state === "pending" ? listUnmetHandoffs(run, workflow, world, step).flatMap(({ path }) => path ?? []) : [];
        return { id: step.id, role: step.role, state, attempts, result, summary, needs };
      }),
    },
    ready: running.map((step) => buildAssignment(run, opened, step)),
  };
}
