import { error, unlessRefused, warning, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { isBlank } from "../../io/documents/text.js";
import { withPending } from "../../io/tree/work-tree.js";
import { readOverrides } from "../../sources/agentfile/overrides.js";
import type { Address, Content } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";
import { changedLines, diffRuns, type DiffRun } from "../../units/merge/line-diff.js";
import { cleanText, withConflictMarkers } from "../../units/merge/three-way.js";
import { toLooseLines } from "../../units/merge/trailing-space.js";
import { classifyUnit, describeUnit, locateUnit } from "../check/drift.js";
import { groupCopies } from "../copies/groups.js";
import { mergeUnit } from "../plan/merge-unit.js";
import { fitsFormat } from "../plan/plan-unit.js";
import type { UnitUpdate } from "../plan/resolve-unit.js";
import { updateCommand, withMigration, type Project } from "../project.js";
import { areAlike, baseHash } from "../state/fingerprints.js";
import { readRecorded, type ProjectState, type Unit } from "../state/read-state.js";
import { recoverBases } from "../state/recover-bases.js";
import { toFileChanges } from "../write/file-changes.js";
import { followLinks } from "../write/prepare-changes.js";
import { createRenderFinder, findKeptText } from "./older-renders.js";
import { openPastFiles } from "./past-versions.js";

// An editor's old buffer, or an agent's old context, can put back a unit as it was before an update.

/** A unit whose text stems from an older render than its base. */
export interface StaleCopy {
  readonly unit: Unit;
  readonly older: Content;
  /** With the update back in. Undefined where an edit clashes with it, and the plan is to meet that conflict. */
  readonly merged: Content | undefined;
}

const toTextLines = ({ text }: Content) => toLooseLines(text).filter((line) => !isBlank(line));

function measureDistance(from: Content, to: Content): number {
  const { added, removed } = changedLines(toTextLines(from), toTextLines(to));
  return added.length + removed.length;
}

/** Whether `ours` lacks all that happened between `older` and `base`, as a copy from before then would. */
function predates(ours: Content, older: Content, base: Content): boolean {
  const change = changedLines(toTextLines(older), toTextLines(base));
  const size = change.added.length + change.removed.length;
  if (size === 0) return false;
  const [fromOlder, fromBase] = [measureDistance(older, ours), measureDistance(base, ours)];
  const isLabelTelling = older.label !== base.label;
  if (isLabelTelling && ours.label === older.label) return fromOlder <= fromBase;
  if (fromBase !== size + fromOlder) {
    // An edit may have met part of the change. Then no new line is there, and some old one is.
    const edit = changedLines(toTextLines(base), toTextLines(ours));
    const lacksNew = change.added.length > 0 && change.added.every((line) => edit.removed.includes(line));
    return fromOlder < fromBase && lacksNew && change.removed.some((line) => edit.added.includes(line));
  }
  if (change.removed.length > 0) return true;
  // No old line has come back to show the copy's age, and the new ones may as well have been deleted or rewritten.
  const isRewrite = (run: DiffRun) =>
    "removed" in run && run.added.length > 0 && run.removed.some((line) => change.added.includes(line));
  return !isLabelTelling && !diffRuns(toTextLines(base), toTextLines(ours)).some(isRewrite);
}

/** Copies must share a base for a conflict to be decided once. So a file that has some gets conflict markers instead. */
function mergeInto(
  current: Content,
  older: Content,
  ours: Content,
  address: Address,
  hasCopies: boolean,
): Content | undefined {
  if (areAlike(ours.text, older.text)) return current;
  if ([current, older, ours].some(({ bytes }) => bytes)) return undefined;
  const { format } = address;
  const hunks = mergeUnit({ base: older.text, ours: ours.text, theirs: current.text }, address);
  const text = cleanText(hunks) ?? (hasCopies && format === "file" ? withConflictMarkers(hunks) : undefined);
  return text !== undefined && fitsFormat(format, text) ? { text: FILE_FORMATS[format].normalise(text) } : undefined;
}

/** Looks among the edits that are not kept. It needs no library. */
export async function findStaleCopies(
  { tree, agentfile }: Project,
  isWanted: (unit: Unit) => boolean = () => true,
): Promise<{ state: ProjectState; copies: StaleCopy[] }> {
  const found = await readRecorded(tree);
  const overrides = await readOverrides(tree, agentfile);
  const isEdited = (unit: Unit) => classifyUnit(unit, overrides) === "edited" && isWanted(unit);
  if (![...found.units.values()].some(isEdited)) return { state: found, copies: [] };

  const state = await recoverBases(found, tree.root);
  const past = await openPastFiles(tree);
  const listRenders = createRenderFinder(past, state, tree.root);
  const copied = new Set(groupCopies(state.units.values()).flat());
  const copies: StaleCopy[] = [];
  for (const unit of [...state.units.values()].filter(isEdited)) {
    const { ours, base, address } = unit;
    if (!ours || !base) continue;
    const [older] = (await listRenders(unit))
      .filter((render) => predates(ours, render, base))
      .sort((a, b) => measureDistance(a, ours) - measureDistance(b, ours));
    const kept = older && (await findKeptText(past, unit, base));
    // A revert that was kept stays, whatever is edited next. So does what may be one.
    if (!older || !kept || predates(kept, older, base)) continue;
    const merged = mergeInto(kept, older, ours, address, copied.has(unit));
    copies.push({ unit, older, merged: merged && { ...merged, label: base.label } });
  }
  return { state, copies };
}

/** Writes the update back in. Where that clashes, the older render becomes the base, so that the plan meets the conflict. */
export function toUnitUpdate({ unit, older, merged }: StaleCopy): UnitUpdate {
  const { base, record } = unit;
  if (merged) return { unit, base, record, edit: { kind: "write", content: merged } };
  return { unit, base: older, record: record && { ...record, base: baseHash(older.text), kept: undefined } };
}

function describeStaleCopy({ unit, older }: StaleCopy): string {
  const label = older.label === unit.base?.label ? "" : ` (${older.label})`;
  return `${describeUnit(unit, "The")} has gone back to an older render${label}`;
}

export function reportStaleCopy(project: Project, copy: StaleCopy): Finding {
  return error("edited", `${describeStaleCopy(copy)}.`, {
    ...locateUnit(copy.unit),
    hint: formatWays(
      ["bring the update back", updateCommand(project)],
      ["stay on the old text", command("keep", copy.unit.id)],
    ),
  });
}

/** Gives the project, as pending changes, the updates that stale copies have undone. With `ids`, for those fragments. */
export async function refreshStaleCopies(project: Project, ids: readonly string[]): Promise<Project> {
  const { tree } = project;
  const isWanted = ({ record }: Unit) => ids.length === 0 || ids.includes(record?.fragment ?? "");
  const found = await unlessRefused(() => findStaleCopies(project, isWanted));
  if (!found?.copies.length || found.state.broken.length > 0) return project;
  const changes = await followLinks(tree, toFileChanges(found.state, found.copies.map(toUnitUpdate)));
  const notes = found.copies.map((copy) =>
    warning("stale-copy", `${describeStaleCopy(copy)}, so the update is merged in again.`, {
      ...locateUnit(copy.unit),
      hint: `To go back on purpose, put the old text back and run \`${command("keep", copy.unit.id)}\` before updating.`,
    }),
  );
  return withMigration(project, withPending(tree, changes), notes);
}
