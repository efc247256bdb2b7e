import type { Marker, Modifier } from "../../io/generated/intent-dna.js";
import type { Cascade } from "./cascade.js";
import { parseTime } from "./format.js";

export const DEFAULT_DECAY = 0.95;
const WEAKEST = 0.01;
const MONTH_MS = 30 * 24 * 60 * 60 * 1000;
const FACTORS = { amplify: 2, suppress: 0.5 };

export interface Situation {
  readonly contexts: readonly string[];
  readonly role?: string;
  /** In milliseconds. Without it markers do not count, so that the result holds on any day. */
  readonly now?: number;
}

/** One reason for a gene's level. */
export interface Influence {
  readonly by: "marker" | "context" | "role";
  readonly name: string;
  readonly action: Modifier["action"];
  /** What the level was multiplied by. */
  readonly factor?: number;
}

export interface Expression {
  readonly level: number;
  readonly influences: readonly Influence[];
}

const computeStrength = ({ timestamp, decay = DEFAULT_DECAY }: Marker, now: number): number =>
  decay ** (Math.max(0, now - parseTime(timestamp)) / MONTH_MS);

const toSwitches = (activated: readonly string[] = [], deactivated: readonly string[] = []): Modifier[] => [
  ...activated.map((gene): Modifier => ({ gene, action: "activate" })),
  ...deactivated.map((gene): Modifier => ({ gene, action: "deactivate" })),
];

/** Each gene's level: 1, as changed by the markers, then the contexts, then the role. */
export function activate(merged: Cascade, { contexts, role, now }: Situation): Map<string, Expression> {
  const expressions = new Map<string, Expression>(
    Array.from(merged.genes.keys(), (name) => [name, { level: 1, influences: [] }]),
  );

  function apply(by: Influence["by"], name: string, modifiers: readonly Modifier[], strength = 1): void {
    if (strength < WEAKEST) return;
    for (const { gene, action, factor: given } of modifiers) {
      const before = expressions.get(gene);
      if (!before) continue;
      const isScaling = action === "amplify" || action === "suppress";
      const factor = isScaling ? 1 + ((given ?? FACTORS[action]) - 1) * strength : undefined;
      const switchedLevel = action === "activate" ? before.level || 1 : 0;
      const level = factor === undefined ? switchedLevel : before.level * factor;
      const influences = [...before.influences, { by, name, action, factor }];
      // Without the rounding, 3 times 0.2 would be 0.6000000000000001.
      expressions.set(gene, { level: Number(level.toPrecision(12)), influences });
    }
  }

  if (now !== undefined)
    for (const [id, { value }] of merged.markers) apply("marker", id, value.effects, computeStrength(value, now));
  for (const name of new Set(contexts)) {
    const { modifiers = [], activate_genes, deactivate_genes } = merged.contexts.get(name)?.value ?? {};
    apply("context", name, [...modifiers, ...toSwitches(activate_genes, deactivate_genes)]);
  }
  if (role !== undefined) {
    const { activates_genes, suppresses_genes = [] } = merged.roles.get(role)?.value ?? {};
    const suppressions = suppresses_genes.map((gene): Modifier => ({ gene, action: "suppress" }));
    apply("role", role, [...toSwitches(activates_genes), ...suppressions]);
  }
  return expressions;
}
