import { joinWords, pluralise } from "../../findings/wording.js";
import { toOneLine } from "../../io/documents/text.js";
import { groupBy } from "../../io/documents/values.js";
import type { WorkflowStep } from "../../io/generated/intent-dna.js";
import { memo } from "../../io/tree/memo.js";
import type { IrWorkflow } from "../../policy/dna/ir.js";
import { computeStepOrder, countRounds } from "../../policy/dna/step-order.js";
import { paint, toPrintable } from "../../terminal/printable.js";

/** The transitions, and for the last steps, where `retry_from` leads. */
function listJumps(workflow: IrWorkflow): { from: string; to: string; label: string }[] {
  const { steps, transitions = [], retry_policy: { retry_from: to } = {} } = workflow;
  const order = computeStepOrder(workflow);
  const last = steps.filter(({ id }) => !steps.some((other) => order.listDependencies(other.id).includes(id)));
  const retried = last.filter(
    ({ id }) => !transitions.some(({ from, condition }) => from === id && condition === "fail"),
  );
  const jumps = transitions.map(({ condition, ...ends }) => ({
    ...ends,
    label: condition === "always" ? condition : `on ${condition}`,
  }));
  if (to === undefined || countRounds(workflow) === 1) return jumps;
  return [...jumps, ...retried.map(({ id }) => ({ from: id, to, label: "retry" }))];
}

const listNotes = ({ optional, run_if = "always" }: WorkflowStep) => [
  ...(optional ? ["optional"] : []),
  ...(run_if === "always" ? [] : [`if ${run_if}`]),
];

/** Steps in one bracket can run together. */
export function drawTerminalGraph(workflow: IrWorkflow): string[] {
  const order = computeStepOrder(workflow);
  const jumps = listJumps(workflow);
  const getDepth: (id: string) => number = memo((id) =>
    Math.max(0, ...order.listDependencies(id).map((other) => getDepth(other) + 1)),
  );
  const rows = [...groupBy(workflow.steps, ({ id }) => getDepth(id))]
    .sort(([a], [b]) => a - b)
    .map(([, steps]) => steps);
  const width = Math.max(...workflow.steps.map(({ id }) => toOneLine(id).length));
  const lines = rows.flatMap((row, depth) => [
    ...(depth > 0 ? ["  ↓"] : []),
    ...row.map((step, index) => {
      const bracket = row.length === 1 ? " " : index === 0 ? "┌" : index === row.length - 1 ? "└" : "├";
      const after = order.listDependencies(step.id);
      const isPlain =
        after.length === (rows[depth - 1]?.length ?? 0) && after.every((id) => getDepth(id) === depth - 1);
      const notes = [step.role, ...(isPlain ? [] : [`after ${joinWords(after)}`]), ...listNotes(step)];
      const arrows = jumps
        .filter(({ from }) => from === step.id)
        .map(({ to, label }) => `  ${paint("yellow", `${label} → ${to}`)}`);
      return `${bracket} ${paint("bold", `● ${toOneLine(step.id).padEnd(width)}`)}  ${paint("dim", notes.join(", "))}${arrows.join("")}`;
    }),
  ]);
  return [`${paint("bold", workflow.key)}  at most ${pluralise(countRounds(workflow), "round")}`, "", ...lines];
}

export function drawMermaidGraph(workflow: IrWorkflow): string[] {
  const order = computeStepOrder(workflow);
  const toNode = (id: string) => `s${workflow.steps.findIndex((step) => step.id === id)}`;
  const escape = (text: string) => toOneLine(text).replace(/["#&<>`%]/g, (character) => `#${character.charCodeAt(0)};`);
  return [
    "flowchart TD",
    ...workflow.steps.map(
      (step) => `  ${toNode(step.id)}["${escape(step.id)}<br>${escape([step.role, ...listNotes(step)].join(", "))}"]`,
    ),
    ...workflow.steps.flatMap(({ id }) =>
      order.listDependencies(id).map((other) => `  ${toNode(other)} --> ${toNode(id)}`),
    ),
    ...listJumps(workflow).map(({ from, to, label }) => `  ${toNode(from)} -. ${label} .-> ${toNode(to)}`),
  ].map(toPrintable);
}
