import type { Ir, IrRole, IrWorkflow } from "../dna/ir.js";
import { roleText } from "../dna/prompts.js";
import { changedGuidance } from "../dna/sentences.js";
import { retriesOf } from "../dna/step-order.js";
import type { Values } from "../dna/variables.js";
import { distinct, type Finding } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { command } from "../../findings/wording.js";
import type { WorkflowStep } from "../../io/generated/intent-dna.d.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.d.js";
import { entryThrough } from "../../io/tree/paths.js";
import { workTree } from "../../io/tree/work-tree.js";
import { assignmentOf, type Assignment } from "./assignment.js";
import { recordOf, secondsToWait, unmetHandoffs, type World } from "./machine.js";
import { inForce, type Policy } from "../policy.js";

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

export const roleOf = ({ roles }: Ir, { role }: WorkflowStep): IrRole =>
  roles.find(({ name }) => name === role) ??
  refuse("dna-role-unknown", `No layer has the role ${role}.`, { hint: command("validate") });

export async function worldOf(root: string, { steps }: IrWorkflow): Promise<World> {
  const [tree, onDisk] = [workTree(root), new Set<string>()];
  for (const { path } of steps.flatMap(({ handoff }) => handoff?.consumes ?? []))
    if (path !== undefined && (await entryThrough(tree, path))) onDisk.add(path);
  return { now: Date.now(), onDisk };
}

export async function reportOf(
  run: WorkflowRun,
  { policy, values, ir, workflow }: Opened,
  findings: readonly Finding[] = [],
): Promise<RunReport> {
  const world = await worldOf(policy.tree.root, workflow);
  const running =
    run.status === "running" ? workflow.steps.filter(({ id }) => recordOf(run, id).state === "running") : [];
  return {
    findings: distinct(findings),
    run: {
      workflow: run.workflow,
      status: run.status,
      round: run.round,
      rounds: retriesOf(workflow) + 1,
      waitSeconds: run.status === "running" ? secondsToWait(run, world.now) : 0,
      steps: workflow.steps.map((step) => {
        const { state, attempts, result, summary } = recordOf(run, step.id);
        const needs =
          state === "pending" ? unmetHandoffs(run, workflow, world, step).flatMap(({ path }) => path ?? []) : [];
        return { id: step.id, role: step.role, state, attempts, result, summary, needs };
      }),
    },
    ready: running.map((step) => {
      const role = roleOf(ir, step);
      return assignmentOf(
        run,
        workflow,
        step,
        role,
        roleText(role, changedGuidance(ir, inForce(policy, { role: role.name }, values))),
      );
    }),
  };
}
