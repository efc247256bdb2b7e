import type { Ownership } from "../plan/owners.js";
import { planUnit, type PlannedUnit } from "../plan/plan-unit.js";
import type { Plan } from "../plan/plan.js";
import type { UnitMove } from "./moved-units.js";

/** `successor`, planned as if it already held the edit of `old`. Undefined where the two cannot be merged at all. */
function withEditOf(
  { unit: old }: PlannedUnit,
  successor: PlannedUnit,
  { claims }: Ownership,
): PlannedUnit | undefined {
  const { base, ours, record } = old;
  if (!base || !ours || base.bytes || ours.bytes || successor.theirs?.bytes) return undefined;
  const merged = planUnit({ ...successor.unit, base, ours, record }, claims.get(successor.unit.id), false);
  if (!merged) return undefined;
  const unit = record?.apart ? { ...successor.unit, record: { ...record, base: undefined } } : successor.unit;
  if (merged.conflict) return { ...successor, unit, action: "conflict", result: undefined, conflict: merged.conflict };
  return { ...successor, unit, result: merged.result ?? ours.text, doubts: merged.doubts };
}

/** Where a fragment's output moves and the edited unit is still in its old place, takes the edit to the new one. */
export function moveEdits(plan: Plan, moves: readonly UnitMove[], ownership: Ownership): Plan {
  if (moves.length === 0) return plan;
  const byId = new Map(plan.units.map((planned) => [planned.unit.id, planned]));
  for (const { from, to } of moves) {
    const [old, successor] = [byId.get(from.id), byId.get(to.id)];
    const moved = old?.action === "release" && successor?.action === "create" && withEditOf(old, successor, ownership);
    if (!moved) continue;
    byId.set(to.id, moved);
    // The old unit holds the only copy of the edit for as long as the new one is withheld.
    byId.set(from.id, { ...old, action: "remove", isReplaced: moved.needsConsent });
  }
  return { ...plan, units: [...byId.values()] };
}
