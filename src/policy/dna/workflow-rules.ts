import type { Code } from "../../findings/codes.js";
import { didYouMean } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import { problemAt, type DocumentProblem } from "../../io/documents/schema-errors.js";
import { findRepeats, formatPath, type Path } from "../../io/documents/values.js";
import type { DnaDocument, Workflow, WorkflowStep } from "../../io/generated/intent-dna.js";
import { findPathFlaw } from "../../io/tree/tree.js";
import { parseCondition } from "./conditions.js";
import { computeStepOrder, countRounds, type StepOrder } from "./step-order.js";

const MOST_STEPS = 200;

/** Each predefined checkpoint, and the check in bindings.yaml that it runs. */
export const ASSERTS: Readonly<Record<string, string | undefined>> = {
  clean_working_tree: undefined,
  no_test_regression: "test",
  lint_passing: "lint",
  build_passing: "build",
};

/** A layer's workflows, each with the name that identifies it and its place. */
export const listWorkflows = ({ workflow, workflows = {} }: DnaDocument) => [
  ...(workflow ? [{ key: workflow.name, workflow, at: ["workflow"] }] : []),
  ...Object.entries(workflows).map(([key, each]) => ({ key, workflow: each, at: ["workflows", key] })),
];

/** A warning, for what is valid and probably not meant. */
export function doubtAt(path: Path, message: string, hint: string, code: Code = "dna-doubtful"): DocumentProblem {
  return { code, path, message, hint, isWarning: true };
}

export function* checkPath(path: string | undefined, at: Path): Iterable<DocumentProblem> {
  const flaw = path === undefined ? undefined : findPathFlaw(path);
  if (flaw) yield problemAt(at, "path-unsafe", `This path ${flaw}.`, "Give it from the project's root.");
}

function* checkStepId(id: string | undefined, ids: readonly string[], at: Path): Iterable<DocumentProblem> {
  if (id === undefined || ids.includes(id)) return;
  const hint = didYouMean(id, ids) ?? "Give a step's `id`.";
  yield problemAt(at, "dna-step-unknown", "This workflow has no such step.", hint);
}

function* checkWorkflowStep(step: WorkflowStep, at: Path, order: StepOrder, ids: string[]): Iterable<DocumentProblem> {
  const { id, depends_on = [], run_if = "always", checkpoints = [] } = step;
  const { consumes = [], produces = [] } = step.handoff ?? {};
  for (const [index, other] of depends_on.entries()) {
    const here = [...at, "depends_on", index];
    yield* checkStepId(other, ids, here);
    const hint = "Remove it. To go back to a step, use a transition.";
    if (other === id) yield problemAt(here, "dna-cycle", "A step cannot depend on itself.", hint);
    else if (order.findUpstream(other).has(id))
      yield problemAt(here, "dna-cycle", "That step waits for this one, so neither could start.", hint);
  }
  const condition = parseCondition(run_if);
  if (run_if !== "always" && (condition?.fact !== "round" || typeof condition.value !== "number")) {
    const message = "This condition cannot be decided, so the step always runs.";
    yield doubtAt([...at, "run_if"], message, "Use `always`, or `round == 1`.");
  }
  for (const [index, { assert, command }] of checkpoints.entries()) {
    if (command !== undefined || Object.hasOwn(ASSERTS, assert)) continue;
    const message = "An `assert` of your own needs a `command`.";
    const hint = didYouMean(assert, Object.keys(ASSERTS)) ?? "Add a command that exits 0 when all is well.";
    yield problemAt([...at, "checkpoints", index, "command"], "schema-required-property", message, hint);
  }
  for (const [index, { from, path }] of consumes.entries()) {
    const here = [...at, "handoff", "consumes", index];
    yield* checkStepId(from, ids, [...here, "from"]);
    const isOutOfOrder = from !== undefined && ids.includes(from) && !order.findUpstream(id).has(from);
    const message = "This step does not come after the one that it takes from.";
    if (isOutOfOrder) yield doubtAt([...here, "from"], message, "Add that one to `depends_on`.");
    yield* checkPath(path, [...here, "path"]);
  }
  for (const [index, { path }] of produces.entries())
    yield* checkPath(path, [...at, "handoff", "produces", index, "path"]);
}

export function* checkWorkflow(key: string, workflow: Workflow, at: Path): Iterable<DocumentProblem> {
  const { steps, transitions = [], retry_policy, max_rounds } = workflow;
  if (steps.length > MOST_STEPS) {
    // The path is empty, since to find the workflow's line in so large a file would take seconds.
    yield problemAt([], "document-too-large", `\`${formatPath(at)}\` has more than ${MOST_STEPS} steps.`, "Split it.");
    return;
  }
  if (slugify(key) === "") {
    const message = "A workflow's name needs a Latin letter or a digit, since it names a skill.";
    const hint = "Add one, or put it under `workflows` with such a key.";
    yield problemAt([...at, "name"], "schema-constraint-failed", message, hint);
  }
  const ids = steps.map(({ id }) => id);
  const order = computeStepOrder(workflow);
  for (const index of findRepeats(ids))
    yield problemAt(
      [...at, "steps", index, "id"],
      "dna-duplicate",
      "An earlier step has this id.",
      "Rename one of the two.",
    );
  for (const [index, step] of steps.entries()) yield* checkWorkflowStep(step, [...at, "steps", index], order, ids);
  for (const [index, transition] of transitions.entries())
    for (const end of ["from", "to"] as const)
      yield* checkStepId(transition[end], ids, [...at, "transitions", index, end]);
  yield* checkStepId(retry_policy?.retry_from, ids, [...at, "retry_policy", "retry_from"]);
  if (max_rounds !== undefined && max_rounds !== countRounds(workflow)) {
    const message = "`max_rounds` must be one more than `max_retries`.";
    yield problemAt([...at, "max_rounds"], "dna-contradiction", message, "Keep one of the two.");
  }
}
