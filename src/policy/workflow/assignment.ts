import { command } from "../../findings/wording.js";
import { toInlineCode } from "../../io/documents/markdown-text.js";
import { oneLine } from "../../io/documents/text.js";
import type { Produced, WorkflowStep } from "../../io/generated/intent-dna.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.js";
import type { IrRole, IrWorkflow } from "../dna/ir.js";
import { listing } from "../dna/prompts.js";
import { sentence } from "../dna/sentences.js";
import { computeStepOrder } from "../dna/step-order.js";
import { getStepRecord } from "./machine.js";

/** A step that is ready, for whoever is to do it. */
export interface Assignment {
  readonly step: string;
  readonly role: string;
  readonly model: IrRole["model"];
  readonly round: number;
  /** It stands alone. */
  readonly prompt: string;
}

const artifact = ({ type, path, description }: Omit<Produced, "description"> & { description?: string }) =>
  `${path === undefined ? `A ${type.replace("_", " ")}` : toInlineCode(oneLine(path))}${description ? `: ${sentence(description)}` : "."}`;

/** What the steps before it reported, and why an earlier round failed. */
function reports(run: WorkflowRun, workflow: IrWorkflow, step: WorkflowStep): string[] {
  const sources = [
    ...computeStepOrder(workflow).dependenciesOf(step.id),
    ...(step.handoff?.consumes ?? []).map(({ from }) => from),
  ];
  return workflow.steps.flatMap(({ id }) => {
    const { result = "pass", summary } = getStepRecord(run, id);
    const quoted = summary?.trim().replace(/^/gm, "> ") ?? "> (no report)";
    if (result !== "pass") return [`The step ${id} ended in ${result}. See to this:`, quoted];
    return summary && sources.includes(id) ? [`The step ${id} reported:`, quoted] : [];
  });
}

/** `about` is what the role is told of itself. */
export function buildAssignment(
  run: WorkflowRun,
  workflow: IrWorkflow,
  step: WorkflowStep,
  role: IrRole,
  about: string,
): Assignment {
  const { id, description, prompt, handoff: { consumes = [], produces = [] } = {}, checkpoints = [] } = step;
  const paragraphs = [
    `# ${oneLine(id)}, in round ${run.round} of ${oneLine(workflow.name)}`,
    description && sentence(description),
    prompt?.trim(),
    ...reports(run, workflow, step),
    ...listing("You start from:", consumes.map(artifact)),
    ...listing("You have to produce:", produces.map(artifact)),
    ...listing(
      "Checked when you finish:",
      checkpoints.map(
        ({ assert, message }) => `${toInlineCode(oneLine(assert))}${message ? `: ${sentence(message)}` : ""}`,
      ),
    ),
    about.trim(),
    `End with your result (pass, fail or error) and a report. Whoever runs the workflow records them with ${toInlineCode(`${command("dna", "run", "done", oneLine(id))} --result RESULT --summary REPORT`)}.`,
  ];
  return {
    step: id,
    role: role.name,
    model: role.model,
    round: run.round,
    prompt: paragraphs.filter(Boolean).join("\n\n"),
  };
}
