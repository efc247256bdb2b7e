import { attempt, Refusal, unlessRefused } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { toPlainText } from "../../io/documents/text.js";
import { canonicalJson, getOwn } from "../../io/documents/values.js";
import type { LockDocument } from "../../io/generated/lock.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { readThrough } from "../../io/tree/paths.js";
import { parseConflictMarkers } from "../../units/merge/conflict-markers.js";
import { joinHunks, mapSides, type Sides } from "../../units/merge/three-way.js";
import { listRequests } from "../render/requests.js";
import { diffEdit } from "../state/fingerprints.js";
import { findInstalled, LOCK_FORMAT, readLock, type Lock } from "../state/lock.js";
import { locateUnits, readLocks, type Locks } from "../state/read-locks.js";
import { readState, type Unit } from "../state/read-state.js";
import { recoverBases } from "../state/recover-bases.js";
import type { Project } from "../update.js";
import { mergeLockValues, parseLock } from "./lock-merge.js";
import { readUnmergedFiles } from "./unmerged.js";

/** The two locks that a conflicted one stands for: from git's index, or else from between its markers. */
async function sidesOfLock({ tree }: Project, text: string): Promise<Sides<LockDocument | undefined>> {
  const staged = await unlessRefused(async () =>
    (await readUnmergedFiles(tree.root, (path) => path === LOCK)).get(LOCK),
  );
  const hunks = parseConflictMarkers(toPlainText(text)) ?? [];
  const texts = staged
    ? mapSides(staged, String)
    : { base: "", ours: joinHunks(hunks, ({ ours }) => ours), theirs: joinHunks(hunks, ({ theirs }) => theirs) };
  return {
    ours: parseLock(texts.ours),
    theirs: parseLock(texts.theirs),
    base: texts.base === "" ? undefined : parseLock(texts.base),
  };
}

/** How many lines a unit is from its base. Any base will do for a merge, and the nearest gives the fewest conflicts. */
function distance(unit: Unit | undefined): number {
  if (!unit?.base) return Infinity;
  const { added, removed } = diffEdit(unit.base.text, unit.ours?.text ?? "");
  return added.length + removed.length;
}

async function healedLock(project: Project, text: string): Promise<Lock> {
  const { tree, agentfile } = project;
  const sides = await sidesOfLock(project, text);
  const asLock = (value: unknown) => readDocument(LOCK_FORMAT, LOCK, Buffer.from(canonicalJson(value)));
  // What only one side still has stays: the plan removes it, or releases it, as it would any other time.
  const first = asLock(mergeLockValues(sides, ({ ours, theirs }) => ours ?? theirs));
  const second = asLock(mergeLockValues(sides, ({ ours, theirs }) => theirs ?? ours));
  const surveyOf = async (lock: Lock) => recoverBases(await readState(await locateUnits(tree, lock)), tree.root);
  const ofFirst = await surveyOf(first);
  const ofSecond = await surveyOf(second);

  const value = structuredClone(first.value);
  for (const [id, record] of Object.entries(second.value.units)) {
    if (distance(ofSecond.units.get(id)) < distance(ofFirst.units.get(id))) value.units[id] = record;
  }
  for (const { scope, id, version } of listRequests(agentfile.value)) {
    const entries = getOwn(value.scopes, scope);
    const entry = findInstalled(second, scope, id);
    if (entries && entry?.version === version && getOwn(entries, id)?.version !== version) entries[id] = entry;
  }
  return { ...asLock(value), text, madeBy: "healing" };
}

/** As `readRecords`, but a lock that git left conflicted is merged. */
export async function healedRecords(project: Project): Promise<Locks> {
  const { tree } = project;
  const records = await attempt(() => readLocks(tree));
  if (!(records instanceof Refusal)) return records;
  const [finding] = records.findings;
  if (finding?.code !== "conflict-markers" || finding.file !== LOCK) throw records;

  const text = String(await readThrough(tree, LOCK, LOCK_FORMAT.limit));
  const lock = await attempt(() => healedLock(project, text));
  if (lock instanceof Refusal)
    throw new Refusal([
      { ...finding, hint: formatWays(["its two sides cannot be read; rebuild it", command("doctor")]) },
    ]);
  return locateUnits(tree, lock, await readLock(tree, PERSONAL_LOCK));
}
