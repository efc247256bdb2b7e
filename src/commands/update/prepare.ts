import { healedRecords } from "../../engine/branches/heal.js";
import { readUnmergedFiles, unstagedFinding } from "../../engine/branches/unmerged.js";
import { checkTree } from "../../engine/check/check.js";
import type { OnConflict } from "../../engine/plan/on-conflict.js";
import { choicesFor, type Choices, type ResolvedUnit } from "../../engine/plan/resolve-unit.js";
import { isBlocked, settle, type ResolvedPlan } from "../../engine/plan/resolve.js";
import { planProject, type Plan, type Project } from "../../engine/update.js";
import { writeChanges } from "../../engine/write/write.js";
import { distinct, isError, type Finding } from "../../findings/finding.js";
import { unlessRefused } from "../../findings/refusal.js";
import { locateGit, operationHeads } from "../../io/git/location.js";
import { overlay, type FileChange } from "../../io/tree/overlay.js";
import { getSettings } from "../../sources/agentfile/settings.js";
import { refuseUnlisted } from "../add-remove/edit-fragments.js";

export interface UpdateOptions {
  /** Update these fragments alone. */
  readonly ids?: readonly string[];
  readonly bumpPinned?: boolean;
  readonly onConflict?: OnConflict;
  readonly allowExecAdapters?: boolean;
}

export async function planFor(project: Project, { ids = [], bumpPinned }: UpdateOptions): Promise<Plan> {
  const records = await healedRecords(project);
  if (ids.length === 0) return planProject(project, { records, bumpPinned });
  await refuseUnlisted(project, ids, undefined, records);
  return planProject(project, { records, bumpPinned, named: ids, only: ({ id }) => ids.includes(id) });
}

export const flagChoices = (
  plan: Plan,
  { onConflict = "skip", allowExecAdapters = false }: UpdateOptions,
): Choices => ({
  byUnit: choicesFor(plan.units, onConflict, plan.options.named),
  allowed: () => allowExecAdapters,
});

/** Settles a plan. A full update also says what `check` will find afterwards, so it passes only if that will. */
export async function settleUpdate(plan: Plan, choices: Choices): Promise<ResolvedPlan> {
  const settlement = await settle(plan, choices);
  if (plan.options.only || settlement.findings.some(isError)) return settlement;
  const remaining = await checkTree(overlay(plan.project.tree, settlement.changes));
  return { ...settlement, findings: distinct([...settlement.findings, ...remaining]) };
}

/** After a run that settled what git could not merge, what is left to tell git. */
export async function afterHealing({ plan: { survey, project }, changes, findings }: ResolvedPlan): Promise<Finding[]> {
  const { root } = project.tree;
  const location = locateGit(root);
  const hasHealed = survey.lock?.madeBy === "healing" || survey.conflictedBases.size > 0;
  if (!hasHealed && !(location && operationHeads(location).length > 0)) return [];
  const written = changes.map(({ path }) => path);
  const sound = findings.some(isError) ? [] : [project.agentfile.file, ...survey.files.keys()];
  const settled = new Set([...written, ...sound]);
  const unmerged = await unlessRefused(() => readUnmergedFiles(root, (path) => settled.has(path)));
  return unmerged?.size ? unstagedFinding(root, [...new Set([...written, ...unmerged.keys()])]) : [];
}

export function writeProject(
  { tree, agentfile }: Pick<Project, "tree" | "agentfile">,
  command: string,
  changes: readonly FileChange[],
): Promise<string | undefined> {
  return writeChanges(tree, { command, changes, retention: getSettings(agentfile.value).backupRetention });
}

export interface Change {
  readonly unit: string;
  readonly action: ResolvedUnit["action"];
  readonly fragment: string;
  /** A conflict or a skip in its fragment keeps it from being written. */
  readonly held: boolean;
}

export const hasAction = ({ action }: ResolvedUnit): boolean => action !== "none";

export function listChanges({ steps, blockedFragments: held }: ResolvedPlan): Change[] {
  return steps.filter(hasAction).map((step) => ({
    unit: step.planned.unit.id,
    action: step.action,
    fragment: step.planned.owner.fragment,
    held: isBlocked(step, held),
  }));
}
