import { foldCopies } from "../../../engine/copies/groups.js";
import { followLeader } from "../../../engine/copies/plan-copies.js";
import type { PlannedUnit } from "../../../engine/plan/plan-unit.js";
import { resolveUnit, type Choice } from "../../../engine/plan/resolve-unit.js";
import { toLines } from "../../../io/documents/text.js";
import { toChoice, type UnitReview } from "./unit-review.js";

/** The unit that is shown and asked about, and the copies to which the same happens. */
export interface Change {
  readonly lead: PlannedUnit;
  readonly copies: readonly PlannedUnit[];
}

function listOwnLines({ unit }: PlannedUnit): string[] {
  const base = new Set(toLines(unit.base?.text ?? ""));
  return toLines(unit.ours?.text ?? "").filter((line) => !base.has(line));
}

/** Equal for the copies that one answer can stand for. */
function describeChange(planned: PlannedUnit): string {
  const { unit, action, conflict, follows, isFrozen } = planned;
  if (conflict) return follows?.leader ?? unit.id;
  if (isFrozen || unit.record?.apart) return unit.id;
  // Deleting a released copy must not take lines that were never on screen.
  return JSON.stringify([action, follows?.leader, action === "release" ? listOwnLines(planned) : []]);
}

export function groupChanges(units: readonly PlannedUnit[]): Change[] {
  const groups = foldCopies(units, ({ unit, owner }) => ({ address: unit.address, record: owner }), describeChange);
  return groups.map((group) => {
    const leaders = group.filter(({ follows }) => !follows);
    // The copy that a person edited has the edit to show, and to promote.
    const lead = leaders.find(({ carried }) => !carried) ?? leaders[0] ?? group[0];
    return { lead, copies: group.filter((planned) => planned !== lead) };
  });
}

/** What the editor made of a clean result, in a copy's own form. */
function translateChoice(choice: Choice, { lead, copies }: Change, copy: PlannedUnit): Choice | undefined {
  if (lead.result === undefined || copy.result === undefined) return undefined;
  const group = [lead, ...copies].map(({ unit }) => unit.address);
  const follows = { leader: lead.unit.id, leaderText: { text: lead.result }, text: { text: copy.result }, group };
  const version = followLeader({ ...copy, follows }, resolveUnit(lead, choice, true))?.version;
  return version && { kind: "text", text: version.text };
}

/** The answers about a change, as a choice for each unit that needs one. The engine resolves a copy that `follows`. */
export function listChoices(review: UnitReview, change: Change): (readonly [string, Choice])[] {
  const choice = toChoice(review);
  if (!choice) return [];
  // One skip holds the whole fragment back.
  const others = choice.kind === "skip" ? [] : change.copies.filter(({ follows }) => !follows);
  const carried = others.flatMap((copy) => {
    const same = choice.kind === "text" ? translateChoice(choice, change, copy) : choice;
    return same ? [[copy.unit.id, same] as const] : [];
  });
  return [[change.lead.unit.id, choice], ...carried];
}
