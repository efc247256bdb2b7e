import type { Bindings } from "../dna/bindings.js";
import type { Comparison } from "../dna/conditions.js";
import { isBuiltIn, type Ir } from "../dna/ir.js";
import type { LayerPlace } from "../dna/layers.js";
import { describeCodon, describeThreshold } from "../dna/sentences.js";

/** A threshold or a `sense` codon: something to do when a fact is so. */
export interface PolicyRule extends LayerPlace {
  readonly type: "threshold" | "sense";
  readonly text: string;
  readonly response: string;
  readonly when: Comparison | null;
  /** When its fact is measured. Undefined if nothing measures it, which leaves it guidance. */
  readonly moment: "action" | "commit" | undefined;
}

function findMoment(fact: string, { facts, checks }: Bindings): PolicyRule["moment"] {
  if (fact === "test_regression") return checks.has("test") ? "commit" : undefined;
  return isBuiltIn(fact) ? "action" : facts.get(fact)?.when;
}

export function listPolicyRules({ constraints }: Ir, bindings: Bindings): PolicyRule[] {
  return constraints.flatMap((constraint): PolicyRule[] => {
    if (constraint.type !== "threshold" && constraint.type !== "sense") return [];
    const { type, response, layer, file, line } = constraint;
    const when: Comparison | null =
      type === "sense" ? { fact: constraint.signal, operator: "==", value: true } : constraint.violatedWhen;
    const lead = type === "threshold" && constraint.context ? `In the context ${constraint.context}: ` : "";
    const text = lead + (type === "sense" ? describeCodon(constraint) : describeThreshold(constraint));
    const isComparable = when !== null && (!isBuiltIn(when.fact) || typeof when.value === "boolean");
    const moment = isComparable ? findMoment(when.fact, bindings) : undefined;
    return [{ type, text, response, when, moment, layer, file, line }];
  });
}
