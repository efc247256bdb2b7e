import { settingsOf } from "../../sources/agentfile/settings.js";
import { distinct, isError, type Finding } from "../../findings/finding.js";
import { unlessRefused } from "../../findings/refusal.js";
import { locateGit, operationHeads } from "../../io/git/location.js";
import { checkTree } from "../../engine/check/check.js";
import { healedRecords } from "../../engine/branches/heal.js";
import type { OnConflict } from "../../engine/plan/on-conflict.js";
import { planProject, type Plan, type Project } from "../../engine/update.js";
import { isHeld, settle, type Settlement } from "../../engine/plan/resolve.js";
import { choicesFor, type Choices, type Step } from "../../engine/plan/resolve-unit.js";
import { unmergedFiles, unstagedFinding } from "../../engine/branches/unmerged.js";
import { writeChanges } from "../../engine/write/write.js";
import { overlay, type FileChange } from "../../io/tree/overlay.js";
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
export async function settleUpdate(plan: Plan, choices: Choices): Promise<Settlement> {
  const settlement = await settle(plan, choices);
  if (plan.options.only || settlement.findings.some(isError)) return settlement;
  const remaining = await checkTree(overlay(plan.project.tree, settlement.changes));
  return { ...settlement, findings: distinct([...settlement.findings, ...remaining]) };
}

/** After a run that settled what git could not merge, what is left to tell git. */
export async function afterHealing({ plan: { survey, project }, changes, findings }: Settlement): Promise<Finding[]> {
  const { root } = project.tree;
  const location = locateGit(root);
  const hasHealed = survey.lock?.madeBy === "healing" || survey.conflictedBases.size > 0;
  if (!hasHealed && !(location && operationHeads(location).length > 0)) return [];
  const written = changes.map(({ path }) => path);
  const sound = findings.some(isError) ? [] : [project.agentfile.file, ...survey.hosts.keys()];
  const settled = new Set([...written, ...sound]);
  const unmerged = await unlessRefused(() => unmergedFiles(root, (path) => settled.has(path)));
  return unmerged?.size ? unstagedFinding(root, [...new Set([...written, ...unmerged.keys()])]) : [];
}

export function writeProject(
  { tree, agentfile }: Pick<Project, "tree" | "agentfile">,
  command: string,
  changes: readonly FileChange[],
): Promise<string | undefined> {
  return writeChanges(tree, { command, changes, retention: settingsOf(agentfile.value).backupRetention });
}

export interface Change {
  readonly unit: string;
  readonly action: Step["action"];
  readonly fragment: string;
  /** A conflict or a skip in its fragment keeps it from being written. */
  readonly held: boolean;
}

export const isNews = ({ action }: Step): boolean => action !== "none";

export function changesOf({ steps, held }: Settlement): Change[] {
  return steps.filter(isNews).map((step) => ({
    unit: step.plan.unit.id,
    action: step.action,
    fragment: step.plan.owner.fragment,
    held: isHeld(step, held),
  }));
}
