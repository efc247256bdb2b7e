import { lockMissing } from "../../engine/check/check.js";
import { classifyUnit, driftFinding, type UnitState } from "../../engine/check/drift.js";
import { findLostExecutableBits } from "../../engine/check/executable-bits.js";
import { staleFindings } from "../../engine/check/staleness.js";
import { withOrigins } from "../../engine/history/attribution.js";
import { reportUnit } from "../../engine/plan/findings.js";
import type { ResolvedUnit } from "../../engine/plan/resolve-unit.js";
import { outcomeOf } from "../../engine/plan/resolve.js";
import { openReachableLibraries } from "../../engine/render/open-libraries.js";
import { readLocks } from "../../engine/state/read-locks.js";
import { readState, type ProjectState, type Unit } from "../../engine/state/read-state.js";
import { findSuggestions, reportAvailableUpdates, suggestionFinding } from "../../engine/suggestions.js";
import { planProject, type Project } from "../../engine/update.js";
import { interruptionFindings } from "../../engine/write/recovery.js";
import { distinct, type Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { readOverrides } from "../../sources/agentfile/overrides.js";
import { flagChoices, type UpdateOptions } from "../update/prepare.js";

export interface UnitStatus {
  readonly unit: Unit;
  /** `new` is a unit that the lock does not have yet. */
  readonly state: UnitState | "new";
  /** What `update` would do. */
  readonly action: ResolvedUnit["action"];
}

export const unitJson = ({ unit, state, action }: UnitStatus) => ({
  unit: unit.id,
  state,
  action,
  fragment: unit.record?.fragment,
});

export interface Status {
  readonly survey: ProjectState;
  readonly units: readonly UnitStatus[];
  readonly findings: readonly Finding[];
  /** An update could not be planned, so only the installed state is known. */
  readonly isUnusable: boolean;
}

export async function readStatus(
  project: Project,
  options: UpdateOptions & { readonly forceRescan?: boolean } = {},
): Promise<Status> {
  const { tree, agentfile } = project;
  const records = await readLocks(tree);
  const planned = await attempt(async () =>
    planProject(project, { records, libraries: await openReachableLibraries(project) }),
  );
  const plan = planned instanceof Refusal ? undefined : planned;
  const survey = plan?.survey ?? (await readState(records));
  const overrides = await readOverrides(tree, agentfile);
  const steps = plan ? outcomeOf(plan, flagChoices(plan, options)).steps : [];
  const actions = new Map(steps.map((step) => [step.planned.unit.id, step.action]));

  const units = [...survey.units.values()].map((unit): UnitStatus => ({
    unit,
    state: unit.record ? classifyUnit(unit, overrides) : "new",
    action: actions.get(unit.id) ?? "none",
  }));
  const findings = [
    ...(await interruptionFindings(tree.root)),
    ...planned.findings,
    ...(await findLostExecutableBits(survey)).map(({ finding }) => finding),
    ...(records.lock ? await staleFindings(tree, agentfile, records.lock) : [lockMissing()]),
    ...units.flatMap(({ unit, state }) => (state !== "new" && driftFinding(unit, state)) || []),
  ];
  if (plan) {
    const waiting = steps.filter(
      ({ action }) => action === "conflict" || action === "withheld" || action === "orphaned",
    );
    const news = await findSuggestions(plan, options.forceRescan);
    findings.push(
      ...waiting.flatMap((step) => reportUnit(step, plan)),
      ...reportAvailableUpdates(plan),
      ...news.findings,
      ...news.suggestions.map(suggestionFinding),
    );
  }
  return { survey, units, findings: await withOrigins(tree, distinct(findings)), isUnusable: !plan };
}
