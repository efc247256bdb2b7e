import { describeUnit, locateUnit, whyOrphaned } from "../../../engine/check/drift.js";
import { areAlike } from "../../../engine/state/fingerprints.js";
import { toFileChanges } from "../../../engine/write/file-changes.js";
import { warning } from "../../../findings/finding.js";
import type { Diagnosis } from "../examination.js";
import type { Repair } from "../problem.js";

export const orphans: Diagnosis = ({ plan }) =>
  (plan?.units ?? []).flatMap(({ unit, action }) => {
    if (!plan || action !== "orphaned") return [];
    const clear = (kind: "remove" | "release", label: string, isSafe = false): Repair => ({
      name: kind,
      label,
      isSafe,
      changes: () => toFileChanges(plan.survey, [{ unit, edit: { kind }, base: undefined, record: undefined }]),
    });
    const isUnedited = unit.base && unit.ours && areAlike(unit.base.text, unit.ours.text);
    return [
      {
        finding: warning(
          "orphaned",
          `${describeUnit(unit, "The")} is left over: ${whyOrphaned(unit)}.`,
          locateUnit(unit),
        ),
        repairs: isUnedited
          ? [clear("remove", "remove it", true)]
          : [clear("release", "keep the text as your own"), clear("remove", "remove it, with your edit")],
      },
    ];
  });
