import { findStaleFragments } from "../../../engine/check/staleness.js";
import { refreshStaleCopies } from "../../../engine/mend/stale-copies.js";
import { restoreMarkers } from "../../../engine/mend/stripped-markers.js";
import type { PlannedUnit } from "../../../engine/plan/plan-unit.js";
import type { Selection } from "../../../engine/render/requests.js";
import { planFragments, resolveUpdate } from "../../../engine/update.js";
import { unlessRefused } from "../../../findings/finding.js";
import { groupBy } from "../../../io/documents/values.js";
import { toChoices } from "../../update/prepare.js";
import type { Diagnosis, Problem } from "../examination.js";

/** Bringing back a deletion, or accepting an edit, is for a person to say. */
function needsNoChoice({ action, unit }: PlannedUnit): boolean {
  if (action === "keep" || action === "merge") return unit.record?.kept !== undefined;
  return action !== "restore" && action !== "release";
}

/** Fragments whose inputs have changed since they were rendered. The repair updates those alone. */
export const staleOutput: Diagnosis = async ({ options, project, found, update }) => {
  const lock = found?.lock?.value;
  const stale = project && lock && (await unlessRefused(() => findStaleFragments(project, lock)));
  if (!project || !stale) return [];
  const units = groupBy(update?.plan.units ?? [], ({ owner }) => owner.fragment);
  const unrendered = new Set(update?.renderings.filter(({ fresh }) => !fresh).map(({ id }) => id));
  const isMendable = (id: string) =>
    update !== undefined && !unrendered.has(id) && !units.get(id)?.some(({ action }) => action === "conflict");
  const isSafe = (id: string) => units.get(id)?.every(needsNoChoice) ?? true;

  return stale.map(({ id, finding }): Problem => {
    const goesAlong = (other: string) => other === id || (isSafe(id) && isSafe(other) && isMendable(other));
    const together = new Set(stale.map((each) => each.id).filter(goesAlong));
    const only: Selection = (fragment) => together.has(fragment.id);
    const changes = async () => {
      const mended = await refreshStaleCopies(await restoreMarkers(project), [...together]);
      return (await resolveUpdate(await planFragments(mended, { only }), toChoices(options))).changes;
    };
    const label = together.size > 1 ? "update the stale fragments" : `update ${id}`;
    const repair = { name: "update", label, isSafe: isSafe(id), changes };
    return { finding, subject: id, repairs: isMendable(id) ? [repair] : [] };
  });
};
