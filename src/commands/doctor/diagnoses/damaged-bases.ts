import { reportBaseLost } from "../../../engine/plan/keep-restore.js";
import { resolveUnit, type UnitUpdate } from "../../../engine/plan/resolve-unit.js";
import { basePath, keptBasePath } from "../../../engine/state/bases.js";
import { getEditBase, isBaseLost, type Unit } from "../../../engine/state/read-state.js";
import { prepareChanges } from "../../../engine/write/prepare-changes.js";
import { warning } from "../../../findings/finding.js";
import { pluralise } from "../../../findings/wording.js";
import { groupBy } from "../../../io/documents/values.js";
import type { Diagnosis, Problem } from "../examination.js";

export const damagedBases: Diagnosis = ({ project, found, state, update }) => {
  if (!project || !found || !state) return [];
  const damaged = [...found.units.values()].filter(isBaseLost).flatMap(({ id }) => state.units.get(id) ?? []);

  const recoverable = groupBy(
    // A whole file is meant to have no base beside it until its edit is kept.
    damaged.filter(({ address, base, record }) => base && (address.format !== "file" || record?.kept !== undefined)),
    ({ address, record, personal }) =>
      address.format === "file" ? keptBasePath(record?.base ?? "", personal) : basePath(address.file, personal),
  );
  const prepare = (updates: UnitUpdate[]) => () => prepareChanges(project.tree, state, updates);
  const rewritten = Array.from(recoverable, ([file, units]): Problem => {
    const message = `The base of ${pluralise(units.length, "unit")} is missing or altered here, and can be recovered.`;
    const repair = { name: "rebuild-base", label: "write it again", isSafe: true, changes: prepare([]) };
    return { finding: warning("base-damaged", message, { file }), repairs: [repair] };
  });

  // A unit that never had a base needs one only once it is to be updated.
  const isInConflict = (unit: Unit) => update?.plan.units.some((each) => each.unit === unit && each.conflict);
  const lost = damaged
    .filter((unit) => isBaseLost(unit) && (getEditBase(unit) === undefined || isInConflict(unit)))
    .map((unit): Problem => {
      const planned = update?.plan.units.find((each) => each.unit === unit && each.conflict?.kind === "two-way");
      const takeSide = (kind: "ours" | "theirs", label: string) => {
        const next = planned && resolveUnit(planned, { kind }, false).update;
        return next ? [{ name: `take-${kind}`, label, changes: prepare([next]) }] : [];
      };
      const ours = takeSide("ours", "keep your text, without the library's changes");
      const theirs = takeSide("theirs", "take the library's text");
      return { finding: reportBaseLost(unit, "ours"), repairs: [...ours, ...theirs] };
    });
  return [...rewritten, ...lost];
};
