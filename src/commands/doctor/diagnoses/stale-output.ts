import { findStaleFragments } from "../../../engine/check/staleness.js";
import { settle } from "../../../engine/plan/resolve.js";
import { planProject } from "../../../engine/update.js";
import { unlessRefused } from "../../../findings/refusal.js";
import { groupBy } from "../../../io/documents/lists.js";
import type { Diagnosis } from "../examination.js";
import type { Problem } from "../problem.js";

/** Fragments whose inputs have changed since they were rendered. The repair updates those alone. */
export const staleOutput: Diagnosis = async ({ tree, choices, project, found, plan }) => {
  const stale =
    project && found?.lock && (await unlessRefused(() => findStaleFragments(tree, project.agentfile, found.lock)));
  if (!project || !stale) return [];

  const steps = groupBy(plan?.units ?? [], ({ owner }) => owner.fragment);
  const stuck = new Set(plan?.renderings.filter(({ fresh }) => !fresh).map(({ request: use }) => use.id));
  const isMendable = (id: string) =>
    plan !== undefined && !stuck.has(id) && !steps.get(id)?.some(({ action }) => action === "conflict");
  // Bringing back a deletion, or accepting an edit, is for a person to say.
  const isSafe = (id: string) =>
    (steps.get(id) ?? []).every(
      ({ action, unit }) =>
        action !== "restore" &&
        action !== "release" &&
        (!["keep", "merge"].includes(action) || unit.record?.kept !== undefined),
    );

  return stale.map(({ id, finding }): Problem => {
    const together = new Set(
      stale
        .map((each) => each.id)
        .filter((other) => other === id || (isSafe(id) && isSafe(other) && isMendable(other))),
    );
    const changes = async () =>
      (await settle(await planProject(project, { only: (use) => together.has(use.id) }), choices)).changes;
    const label = together.size > 1 ? "update the stale fragments" : `update ${id}`;
    return {
      finding,
      subject: id,
      repairs: isMendable(id) ? [{ name: "update", label, isSafe: isSafe(id), changes }] : [],
    };
  });
};
