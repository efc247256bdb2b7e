import { findDifferingCopies } from "../../../engine/check/copies.js";
import { isServer } from "../../../engine/copies/carry.js";
import { planKeep } from "../../../engine/plan/keep-restore.js";
import { prepareChanges } from "../../../engine/write/prepare-changes.js";
import { command } from "../../../findings/wording.js";
import type { Diagnosis, Repair } from "../examination.js";

/** Whether an edit is meant for every client is a person's choice. */
export const differingCopies: Diagnosis = async ({ project, state, overrides, options: { allowExecAdapters } }) => {
  if (!project || !state) return [];
  return (await findDifferingCopies(state, overrides)).flatMap((finding) => {
    const unit = state.units.get(finding.unit ?? "");
    if (!unit) return [];
    const toRepair = (name: string, label: string, here: boolean): Repair => ({
      name,
      label,
      command: command("keep", ...(here ? ["--here"] : isServer(unit) ? ["--trust"] : []), unit.id),
      changes: async () => {
        const options = { state, overrides, named: new Set([unit.id]), here, consent: allowExecAdapters };
        return prepareChanges(project.tree, state, planKeep([unit], options));
      },
    });
    return [
      {
        finding,
        repairs: [toRepair("carry", "carry it to the others", false), toRepair("keep-here", "let them differ", true)],
      },
    ];
  });
};
