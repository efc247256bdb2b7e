import { didYouMean } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { findRepeats, formatPath, type Path } from "../../io/documents/values.js";
import type { DnaDocument, WorkflowStep } from "../../io/generated/intent-dna.js";
import { findPathFlaw } from "../../io/tree/tree.js";
import { parseCondition } from "./conditions.js";
import { errorIf, warningIf } from "./problems.js";
import { computeStepOrder, type StepOrder } from "./step-order.js";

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

export const checkPath = (path: string | undefined, at: Path): DocumentProblem[] =>
  errorIf(
    path !== undefined && findPathFlaw(path) !== undefined,
    "path-unsafe",
    at,
    `This path ${findPathFlaw(path ?? "")}.`,
    "Give it from the project's root.",
  );

function checkWorkflowStep(
  step: WorkflowStep,
  at: Path,
  order: StepOrder,
  checkId: (id: string | undefined, path: Path) => DocumentProblem[],
): DocumentProblem[] {
  const { id, depends_on = [], run_if = "always", checkpoints = [] } = step;
  const { consumes = [], produces = [] } = step.handoff ?? {};
  const condition = parseCondition(run_if);
  return [
    ...depends_on.flatMap((other, index) => [
      ...checkId(other, [...at, "depends_on", index]),
      ...errorIf(
        other === id || order.findUpstream(other).has(id),
        "dna-cycle",
        [...at, "depends_on", index],
        other === id ? "A step cannot depend on itself." : "That step waits for this one, so neither could start.",
        "Remove it. To go back to a step, use a transition.",
      ),
    ]),
    ...warningIf(
      run_if !== "always" && (condition?.fact !== "round" || typeof condition.value !== "number"),
      [...at, "run_if"],
      "This condition cannot be decided, so the step always runs.",
      "Use `always`, or `round == 1`.",
    ),
    ...checkpoints.flatMap(({ assert, command }, index) =>
      errorIf(
        command === undefined && !Object.hasOwn(ASSERTS, assert),
        "schema-required-property",
        [...at, "checkpoints", index, "command"],
        "An `assert` of your own needs a `command`.",
        didYouMean(assert, Object.keys(ASSERTS)) ?? "Add a command that exits 0 when all is well.",
      ),
    ),
    ...consumes.flatMap(({ from, path }, index) => {
      const here = [...at, "handoff", "consumes", index];
      const unknown = checkId(from, [...here, "from"]);
      const isOutOfOrder = from !== undefined && unknown.length === 0 && !order.findUpstream(id).has(from);
      const message = "This step does not come after the one that it takes from.";
      return [
        ...unknown,
        ...warningIf(isOutOfOrder, [...here, "from"], message, "Add that one to `depends_on`."),
        ...checkPath(path, [...here, "path"]),
      ];
    }),
    ...produces.flatMap(({ path }, index) => checkPath(path, [...at, "handoff", "produces", index, "path"])),
  ];
}

export function checkWorkflow({ key, workflow, at }: ReturnType<typeof listWorkflows>[number]): DocumentProblem[] {
  const { steps, transitions = [], retry_policy, max_rounds } = workflow;
  if (steps.length > MOST_STEPS) {
    const message = `\`${formatPath(at)}\` has more than ${MOST_STEPS} steps.`;
    // The path is empty, since to find the workflow's line in so large a file would take seconds.
    return [{ code: "document-too-large", path: [], message, hint: "Split it." }];
  }
  const ids = steps.map(({ id }) => id);
  const order = computeStepOrder(workflow);
  function checkId(id: string | undefined, path: Path): DocumentProblem[] {
    if (id === undefined || ids.includes(id)) return [];
    const hint = didYouMean(id, ids) ?? "Give a step's `id`.";
    return [{ code: "dna-step-unknown", path, message: "This workflow has no such step.", hint }];
  }
  const retries = retry_policy?.max_retries;
  return [
    ...errorIf(
      slugify(key) === "",
      "schema-constraint-failed",
      [...at, "name"],
      "A workflow's name needs a Latin letter or a digit, since it names a skill.",
      "Add one, or put it under `workflows` with such a key.",
    ),
    ...findRepeats(ids).map((index): DocumentProblem => ({
      code: "dna-duplicate",
      path: [...at, "steps", index, "id"],
      message: "An earlier step has this id.",
      hint: "Rename one of the two.",
    })),
    ...steps.flatMap((step, index) => checkWorkflowStep(step, [...at, "steps", index], order, checkId)),
    ...transitions.flatMap((transition, index) =>
      (["from", "to"] as const).flatMap((end) => checkId(transition[end], [...at, "transitions", index, end])),
    ),
    ...checkId(retry_policy?.retry_from, [...at, "retry_policy", "retry_from"]),
    ...errorIf(
      retries !== undefined && max_rounds !== undefined && max_rounds !== retries + 1,
      "dna-contradiction",
      [...at, "max_rounds"],
      "`max_rounds` must be one more than `max_retries`.",
      "Keep one of the two.",
    ),
  ];
}
