import { overridesOf } from "../../sources/agentfile/overrides.js";
import { distinct, type Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { withOrigins } from "../../engine/history/attribution.js";
import { lockMissing } from "../../engine/check/check.js";
import { driftFinding, stateOf, type UnitState } from "../../engine/check/drift.js";
import { lostBits } from "../../engine/check/executable-bits.js";
import { librariesAtHand } from "../../engine/render/open-libraries.js";
import { planProject, type Project } from "../../engine/update.js";
import { readRecords } from "../../engine/state/locks.js";
import { outcomeOf } from "../../engine/plan/resolve.js";
import { staleFindings } from "../../engine/check/staleness.js";
import { stepFindings } from "../../engine/plan/findings.js";
import type { Step } from "../../engine/plan/resolve-unit.js";
import { availableUpdates, suggestionFinding, suggestionsFor } from "../../engine/suggestions.js";
import { type Survey, surveyUnits, type Unit } from "../../engine/state/state.js";
import { interruptionFindings } from "../../engine/write/recovery.js";
import { flagChoices, type UpdateOptions } from "../update/update.js";

export interface UnitStatus {
  readonly unit: Unit;
  /** `new` is a unit that the lock does not have yet. */
  readonly state: UnitState | "new";
  /** What `update` would do. */
  readonly action: Step["action"];
}

export const unitJson = ({ unit, state, action }: UnitStatus) => ({
  unit: unit.id,
  state,
  action,
  fragment: unit.record?.fragment,
});

export interface Status {
  readonly survey: Survey;
  readonly units: readonly UnitStatus[];
  readonly findings: readonly Finding[];
  /** An update could not be planned, so only the installed state is known. */
  readonly isUnusable: boolean;
}

export async function statusOf(
  project: Project,
  options: UpdateOptions & { readonly forceRescan?: boolean } = {},
): Promise<Status> {
  const { tree, agentfile } = project;
  const records = await readRecords(tree);
  const planned = await attempt(async () =>
    planProject(project, { records, libraries: await librariesAtHand(project) }),
  );
  const plan = planned instanceof Refusal ? undefined : planned;
  const survey = plan?.survey ?? (await surveyUnits(records));
  const overrides = await overridesOf(tree, agentfile);
  const steps = plan ? outcomeOf(plan, flagChoices(plan, options)).steps : [];
  const actions = new Map(steps.map((step) => [step.plan.unit.id, step.action]));

  const units = [...survey.units.values()].map((unit): UnitStatus => ({
    unit,
    state: unit.record ? stateOf(unit, overrides) : "new",
    action: actions.get(unit.id) ?? "none",
  }));
  const findings = [
    ...(await interruptionFindings(tree.root)),
    ...planned.findings,
    ...(await lostBits(survey)).map(({ finding }) => finding),
    ...(records.lock ? await staleFindings(tree, agentfile, records.lock) : [lockMissing()]),
    ...units.flatMap(({ unit, state }) => (state !== "new" && driftFinding(unit, state)) || []),
  ];
  if (plan) {
    const waiting = steps.filter(
      ({ action }) => action === "conflict" || action === "withheld" || action === "orphaned",
    );
    const news = await suggestionsFor(plan, options.forceRescan);
    findings.push(
      ...waiting.flatMap((step) => stepFindings(step, plan)),
      ...availableUpdates(plan),
      ...news.findings,
      ...news.suggestions.map(suggestionFinding),
    );
  }
  return { survey, units, findings: await withOrigins(tree, distinct(findings)), isUnusable: !plan };
}
