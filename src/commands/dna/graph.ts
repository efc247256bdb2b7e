import { joinWords, pluralise } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/lists.js";
import { oneLine } from "../../io/documents/text.js";
import type { WorkflowStep } from "../../io/generated/intent-dna.js";
import type { IrWorkflow } from "../../policy/dna/ir.js";
import { computeStepOrder, countRetries } from "../../policy/dna/step-order.js";
import { paint, toPrintable } from "../../terminal/printable.js";

/** The transitions, and for the last steps, where `retry_from` leads. */
function jumpsOf(workflow: IrWorkflow): { from: string; to: string; label: string }[] {
  const { steps, transitions = [], retry_policy: { retry_from: to } = {} } = workflow;
  const order = computeStepOrder(workflow);
  const last = steps.filter(({ id }) => !steps.some((other) => order.dependenciesOf(other.id).includes(id)));
  const retried = last.filter(
    ({ id }) => !transitions.some(({ from, condition }) => from === id && condition === "fail"),
  );
  return [
    ...transitions.map(({ condition, ...ends }) => ({
      ...ends,
      label: condition === "always" ? condition : `on ${condition}`,
    })),
    ...(to === undefined || countRetries(workflow) === 0
      ? []
      : retried.map(({ id }) => ({ from: id, to, label: "retry" }))),
  ];
}

const marksOf = ({ optional, run_if = "always" }: WorkflowStep) => [
  ...(optional ? ["optional"] : []),
  ...(run_if === "always" ? [] : [`if ${run_if}`]),
];

/** Steps in one bracket can run together. */
export function terminalGraph(workflow: IrWorkflow): string[] {
  const order = computeStepOrder(workflow);
  const jumps = jumpsOf(workflow);
  const depths = new Map<string, number>();
  function depthOf(id: string): number {
    const depth = depths.get(id) ?? Math.max(0, ...order.dependenciesOf(id).map((other) => depthOf(other) + 1));
    depths.set(id, depth);
    return depth;
  }
  const rows = [...groupBy(workflow.steps, ({ id }) => depthOf(id))]
    .sort(([a], [b]) => a - b)
    .map(([, steps]) => steps);
  const width = Math.max(...workflow.steps.map(({ id }) => oneLine(id).length));
  const lines = rows.flatMap((row, depth) => [
    ...(depth > 0 ? ["  ↓"] : []),
    ...row.map((step, index) => {
      const bracket = row.length === 1 ? " " : index === 0 ? "┌" : index === row.length - 1 ? "└" : "├";
      const after = order.dependenciesOf(step.id);
      const isPlain = after.length === (rows[depth - 1]?.length ?? 0) && after.every((id) => depthOf(id) === depth - 1);
      const notes = [step.role, ...(isPlain ? [] : [`after ${joinWords(after)}`]), ...marksOf(step)];
      const arrows = jumps
        .filter(({ from }) => from === step.id)
        .map(({ to, label }) => `  ${paint("yellow", `${label} → ${to}`)}`);
      return `${bracket} ${paint("bold", `● ${oneLine(step.id).padEnd(width)}`)}  ${paint("dim", notes.join(", "))}${arrows.join("")}`;
    }),
  ]);
  return [`${paint("bold", workflow.key)}  at most ${pluralise(countRetries(workflow) + 1, "round")}`, "", ...lines];
}

export function mermaidGraph(workflow: IrWorkflow): string[] {
  const order = computeStepOrder(workflow);
  const node = (id: string) => `s${workflow.steps.findIndex((step) => step.id === id)}`;
  const label = (text: string) => oneLine(text).replace(/["#&<>`%]/g, (character) => `#${character.charCodeAt(0)};`);
  return [
    "flowchart TD",
    ...workflow.steps.map(
      (step) => `  ${node(step.id)}["${label(step.id)}<br>${label([step.role, ...marksOf(step)].join(", "))}"]`,
    ),
    ...workflow.steps.flatMap(({ id }) => order.dependenciesOf(id).map((other) => `  ${node(other)} --> ${node(id)}`)),
    ...jumpsOf(workflow).map(({ from, to, label: text }) => `  ${node(from)} -. ${text} .-> ${node(to)}`),
  ].map(toPrintable);
}
