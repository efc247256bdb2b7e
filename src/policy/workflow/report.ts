import { distinct, type Finding } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { command } from "../../findings/wording.js";
import type { WorkflowStep } from "../../io/generated/intent-dna.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.js";
import { entryThrough } from "../../io/tree/paths.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { Ir, IrRole, IrWorkflow } from "../dna/ir.js";
import { roleText } from "../dna/prompts.js";
import { changedGuidance } from "../dna/sentences.js";
import { countRetries } from "../dna/step-order.js";
import type { Values } from "../dna/variables.js";
import { compileInForce, type Policy } from "../policy.js";
import { buildAssignment, type Assignment } from "./assignment.js";
import { getStepRecord, secondsToWait, unmetHandoffs, type World } from "./machine.js";

/** A run, with the workflow as the layers and the run's variables have it now. */
export interface Opened {
  readonly policy: Policy;
  readonly values: Values;
  readonly ir: Ir;
  readonly workflow: IrWorkflow;
}

export interface RunReport {
  readonly findings: readonly Finding[];
  readonly run: Pick<WorkflowRun, "workflow" | "status" | "round"> & {
    readonly rounds: number;
    /** Until a retry may begin. */
    readonly waitSeconds: number;
    readonly steps: readonly {
      id: string;
      role: string;
      state: string;
      attempts: number;
      result?: string;
      summary?: string;
      needs: string[];
    }[];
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
    if (path !== undefined && (await entryThrough(tree, path))) onDisk.add(path);
  return { now: Date.now(), onDisk };
}

export async function buildRunReport(
  run: WorkflowRun,
  { policy, values, ir, workflow }: Opened,
  findings: readonly Finding[] = [],
): Promise<RunReport> {
  const world = await readWorld(policy.tree.root, workflow);
  const running =
    run.status === "running" ? workflow.steps.filter(({ id }) => getStepRecord(run, id).state === "running") : [];
  return {
    findings: distinct(findings),
    run: {
      workflow: run.workflow,
      status: run.status,
      round: run.round,
      rounds: countRetries(workflow) + 1,
      waitSeconds: run.status === "running" ? secondsToWait(run, world.now) : 0,
      steps: workflow.steps.map((step) => {
        const { state, attempts, result, summary } = getStepRecord(run, step.id);
        const needs =
          state === "pending" ? unmetHandoffs(run, workflow, world, step).flatMap(({ path }) => path ?? []) : [];
        return { id: step.id, role: step.role, state, attempts, result, summary, needs };
      }),
    },
    ready: running.map((step) => {
      const role = requireRole(ir, step);
      return buildAssignment(
        run,
        workflow,
        step,
        role,
        roleText(role, changedGuidance(ir, compileInForce(policy, { role: role.name }, values))),
      );
    }),
  };
}
