import { classifyUnit, driftFinding, isPromotable } from "../../../engine/check/drift.js";
import { keepUpdates, restoreUpdates } from "../../../engine/plan/keep-restore.js";
import { isBaseLost } from "../../../engine/state/read-state.js";
import { toFileChanges } from "../../../engine/write/file-changes.js";
import { command, libraryWords } from "../../../findings/wording.js";
import { BY_HAND } from "../../../io/documents/pipeline.js";
import { editRequest } from "../../promote/from-edit.js";
import { planPromotedFragment } from "../../promote/promotion.js";
import type { Diagnosis } from "../examination.js";
import type { Repair } from "../problem.js";

/** Edited and deleted units. Whether an edit should stay is always a person's choice. */
export const edits: Diagnosis = ({ project, survey, overrides, strict, choices }) =>
  [...(survey?.units.values() ?? [])].flatMap((unit) => {
    const state = classifyUnit(unit, overrides);
    const finding = unit.record && driftFinding(unit, state, strict);
    if (!survey || !finding) return [];
    const repair = (name: "keep" | "restore", label: string, updates: typeof keepUpdates): Repair => ({
      name,
      label,
      command: command(name, unit.id),
      changes: () => toFileChanges(survey, updates([unit])),
    });
    const keep = repair("keep", unit.ours ? "keep the edit" : "leave it out", keepUpdates);
    const restore = repair(
      "restore",
      state === "conflict" ? "discard every edit in it" : unit.ours ? "discard the edit" : "bring it back",
      restoreUpdates,
    );
    const repairs = isBaseLost(unit) ? [] : state === "edited" || state === "missing" ? [keep, restore] : [restore];
    if (project && state !== "conflict" && isPromotable(unit)) {
      const options = { allowExecAdapters: choices.allowed(unit.id) };
      repairs.push({
        name: "promote",
        key: "p",
        label: "put it into the fragment",
        command: command("promote", unit.id, ...libraryWords(project.libraryFolders)),
        changes: async () =>
          (await planPromotedFragment(project, await editRequest(project, [unit], options), options)).changes,
      });
    }
    return [{ finding: state === "conflict" ? { ...finding, hint: BY_HAND } : finding, repairs }];
  });
