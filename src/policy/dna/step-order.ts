import type { Workflow } from "../../io/generated/intent-dna.js";

/** How a workflow's steps wait for each other. */
export interface StepOrder {
  dependenciesOf(id: string): readonly string[];
  /** All that a step waits for, directly or not. A step in a circle is among its own. */
  upstreamOf(id: string): ReadonlySet<string>;
}

/** Each step follows the one before it, unless any has `depends_on`, even an empty one. */
export function computeStepOrder({ steps }: Pick<Workflow, "steps">): StepOrder {
  const isExplicit = steps.some(({ depends_on }) => depends_on !== undefined);
  const dependencies = new Map(
    steps.map(({ id, depends_on = [] }, index) => [
      id,
      isExplicit
        ? depends_on
        : steps
            .slice(0, index)
            .slice(-1)
            .map((step) => step.id),
    ]),
  );
  const upstream = new Map<string, Set<string>>();
  return {
    dependenciesOf: (id) => dependencies.get(id) ?? [],
    upstreamOf(id) {
      const found = upstream.get(id) ?? new Set(dependencies.get(id));
      if (!upstream.has(id)) for (const each of found) for (const next of dependencies.get(each) ?? []) found.add(next);
      upstream.set(id, found);
      return found;
    },
  };
}

export const countRetries = ({ retry_policy, max_rounds = 1 }: Workflow): number =>
  retry_policy?.max_retries ?? max_rounds - 1;
