import { error, Exit, Refusal, type Finding } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { describeUnit, locateUnit, reportConflictMarkers } from "../check/drift.js";
import { keptHash } from "../state/fingerprints.js";
import { getEditBase, isBaseLost, type Unit } from "../state/read-state.js";
import type { UnitUpdate } from "./resolve-unit.js";

export function reportBaseLost(unit: Unit, side: "ours" | "theirs"): Finding {
  return error("base-lost", `The base of ${describeUnit(unit)} is lost, and git history does not have it.`, {
    ...locateUnit(unit),
    hint: command("update", unit.record?.fragment ?? "", "--apply", "--on-conflict", side),
  });
}

function refuseAny(findings: readonly Finding[]): void {
  if (findings.length > 0) throw new Refusal(findings, Exit.findings);
}

/** Records each unit's edit, or its deletion, as accepted. Units that need nothing are left out. */
export function planKeep(units: readonly Unit[]): UnitUpdate[] {
  refuseAny([
    ...units.filter(({ ours }) => ours?.conflictLine !== undefined).map(reportConflictMarkers),
    ...units
      .filter((unit) => unit.ours && isBaseLost(unit) && getEditBase(unit) === undefined)
      .map((unit) => reportBaseLost(unit, "ours")),
  ]);
  return units.flatMap((unit) => {
    const { record, base, ours } = unit;
    const kept = keptHash(base?.text ?? "", ours?.text);
    return record?.base === undefined || kept === record.kept ? [] : [{ unit, base, record: { ...record, kept } }];
  });
}

/** Puts each unit back to its base. Units that need nothing are left out. */
export function planRestore(units: readonly Unit[]): UnitUpdate[] {
  refuseAny(units.filter(isBaseLost).map((unit) => reportBaseLost(unit, "theirs")));
  return units.flatMap((unit): UnitUpdate[] => {
    const { record, base, ours } = unit;
    if (!record || !base || (ours?.text === base.text && record.kept === undefined)) return [];
    return [{ unit, base, edit: { kind: "write", content: base }, record: { ...record, kept: undefined } }];
  });
}
