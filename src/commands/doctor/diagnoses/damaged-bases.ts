import { baseLostFinding } from "../../../engine/plan/keep-restore.js";
import { resolveUnit, type Choice } from "../../../engine/plan/resolve-unit.js";
import { basePath } from "../../../engine/state/read-locks.js";
import { isBaseLost, type Unit } from "../../../engine/state/read-state.js";
import { toFileChanges } from "../../../engine/write/file-changes.js";
import { warning } from "../../../findings/finding.js";
import { pluralise } from "../../../findings/wording.js";
import { groupBy } from "../../../io/documents/lists.js";
import type { Diagnosis } from "../examination.js";
import type { Problem } from "../problem.js";

export const damagedBases: Diagnosis = ({ found, survey, plan }) => {
  if (!found || !survey) return [];
  const damaged = [...found.units.values()].filter(isBaseLost).flatMap(({ id }) => survey.units.get(id) ?? []);

  const recoverable = groupBy(
    damaged.filter(({ base }) => base),
    ({ address, personal }) => basePath(address.file, personal),
  );
  const rewritten = [...recoverable].map(([file, units]): Problem => ({
    finding: warning(
      "base-damaged",
      `The base of ${pluralise(units.length, "unit")} is missing or altered here, and can be recovered.`,
      { file },
    ),
    repairs: [
      { name: "rebuild-base", label: "write it again", isSafe: true, changes: () => toFileChanges(survey, []) },
    ],
  }));

  // An inherited unit that never had a base needs one only once it is to be updated.
  const isInConflict = (unit: Unit) => plan?.units.some((each) => each.unit === unit && each.conflict);
  const lost = damaged
    .filter((unit) => isBaseLost(unit) && (!unit.record?.inherited || isInConflict(unit)))
    .map((unit): Problem => {
      const planned = plan?.units.find((each) => each.unit === unit && each.conflict?.kind === "two-way");
      const settleAs = (kind: "ours" | "theirs", label: string) => {
        const { update } = planned
          ? resolveUnit(planned, { byUnit: new Map<string, Choice>([[unit.id, { kind }]]), allowed: () => false })
          : {};
        return update ? [{ name: `take-${kind}`, label, changes: () => toFileChanges(survey, [update]) }] : [];
      };
      return {
        finding: baseLostFinding(unit, "ours"),
        repairs: [
          ...settleAs("ours", "keep your text, on a new base"),
          ...settleAs("theirs", "take the library's text"),
        ],
      };
    });
  return [...rewritten, ...lost];
};
