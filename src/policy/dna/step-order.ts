import { findReachable } from "../../io/documents/values.js";
import type { Workflow } from "../../io/generated/intent-dna.js";
import { memo } from "../../io/tree/memo.js";

/** How a workflow's steps wait for each other. */
export interface StepOrder {
  listDependencies(id: string): readonly string[];
  /** All that a step waits for, directly or not. A step in a circle is among its own. */
  findUpstream(id: string): ReadonlySet<string>;
}

/** Each step follows the one before it, unless any has `depends_on`, even an empty one. */
export function computeStepOrder({ steps }: Pick<Workflow, "steps">): StepOrder {
  const isExplicit = steps.some(({ depends_on }) => depends_on !== undefined);
  const dependencies = new Map(
    steps.map(({ id, depends_on = [] }, index) => {
      const previous = steps[index - 1];
      return [id, !isExplicit && previous ? [previous.id] : depends_on];
    }),
  );
  const listDependencies = (id: string) => dependencies.get(id) ?? [];
  return { listDependencies, findUpstream: memo((id) => findReachable(id, listDependencies)) };
}

export const countRounds = ({ retry_policy, max_rounds = 1 }: Workflow): number =>
  retry_policy?.max_retries === undefined ? max_rounds : retry_policy.max_retries + 1;
