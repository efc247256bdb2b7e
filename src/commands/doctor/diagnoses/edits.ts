import { classifyUnit, isPromotable, reportDrift } from "../../../engine/check/drift.js";
import { planKeep, planRestore } from "../../../engine/plan/keep-restore.js";
import { isBaseLost } from "../../../engine/state/read-state.js";
import { prepareChanges } from "../../../engine/write/prepare-changes.js";
import { command, toLibraryFlags } from "../../../findings/wording.js";
import { BY_HAND } from "../../../io/documents/pipeline.js";
import { requestEditPromotion } from "../../promote/from-edit.js";
import { planPromotedFragment } from "../../promote/promotion.js";
import type { Diagnosis, Repair } from "../examination.js";

/** Edited and deleted units. Whether an edit should stay is always a person's choice. */
export const edits: Diagnosis = ({ project, state, overrides, options }) =>
  [...(state?.units.values() ?? [])].flatMap((unit) => {
    const unitState = classifyUnit(unit, overrides);
    const finding = unit.record && reportDrift(unit, unitState, options.strict);
    if (!project || !state || !finding) return [];
    const repair = (name: "keep" | "restore", label: string, updates: typeof planKeep): Repair => ({
      name,
      label,
      command: command(name, unit.id),
      changes: () => prepareChanges(project.tree, state, updates([unit])),
    });
    const keep = repair("keep", unit.ours ? "keep the edit" : "leave it out", planKeep);
    const discard = unit.ours ? "discard the edit" : "bring it back";
    const restore = repair("restore", unitState === "conflict" ? "discard every edit in it" : discard, planRestore);
    const canKeep = unitState === "edited" || unitState === "missing";
    const repairs = isBaseLost(unit) ? [] : canKeep ? [keep, restore] : [restore];
    if (unitState !== "conflict" && isPromotable(unit)) {
      repairs.push({
        name: "promote",
        key: "p",
        label: "put it into the fragment",
        command: command("promote", unit.id, ...toLibraryFlags(project.libraryFolders)),
        changes: async () =>
          (await planPromotedFragment(project, await requestEditPromotion(project, [unit], options), options)).changes,
      });
    }
    return [{ finding: unitState === "conflict" ? { ...finding, hint: BY_HAND } : finding, repairs }];
  });
