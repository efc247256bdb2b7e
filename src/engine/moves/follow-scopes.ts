import { info, refuseErrors, unlessRefused } from "../../findings/finding.js";
import { toStoredSet } from "../../io/documents/values.js";
import { withPending } from "../../io/tree/work-tree.js";
import { listScopes } from "../../sources/agentfile/scopes.js";
import { unitId } from "../../units/format.js";
import { withMigration, type Project } from "../project.js";
import type { Lock } from "../state/lock-file.js";
import { groupByScope, listInstalled, readLocks, type Locks } from "../state/lock.js";
import { readRecorded, readState } from "../state/read-state.js";
import { recoverBases } from "../state/recover-bases.js";
import { toFileChanges } from "../write/file-changes.js";
import { followLinks } from "../write/prepare-changes.js";
import { findMovedScopes, movePath, type ScopeMove } from "./moved-scopes.js";

/** Each record keeps its old `file`, which is where its base still is. */
function withMovedUnits(locks: Locks, moves: readonly ScopeMove[]): Locks {
  const movedFiles = new Map<string, string>();
  const units = Array.from(locks.units.values(), (unit) => {
    const move = moves.find(({ from }) => from === unit.record.scope);
    if (!move) return unit;
    const file = movePath(move, unit.address.file);
    movedFiles.set(unit.address.file, file);
    return { ...unit, address: { ...unit.address, file }, record: { ...unit.record, scope: move.to } };
  });
  function withMovedCreated(lock: Lock | undefined): Lock | undefined {
    const created = toStoredSet(Object.keys(lock?.value.created ?? {}).map((name) => movedFiles.get(name) ?? name));
    return lock && { ...lock, value: { ...lock.value, created } };
  }
  return {
    lock: withMovedCreated(locks.lock),
    personalLock: withMovedCreated(locks.personalLock),
    units: new Map(units.map((unit) => [unitId(unit.address), unit])),
  };
}

/** Where the Agentfile has a scope's new path and the lock its old one, moves its records and bases, as pending changes. */
export async function followScopes(project: Project): Promise<Project> {
  const { tree, agentfile } = project;
  const listed = listScopes(agentfile.value).map(({ path }) => path);
  if (listed.length === 1) return project;
  // Whatever stops this from reading the project is for the command itself to report.
  const followed = await unlessRefused(async (): Promise<Project> => {
    const locks = await readLocks(tree);
    if (Object.keys(locks.lock?.value.scopes ?? {}).every((path) => listed.includes(path))) return project;
    const moves = await findMovedScopes(tree, agentfile.value, await readRecorded(tree));
    if (moves.length === 0) return project;

    const found = await readState(tree, withMovedUnits(locks, moves));
    // The units of a broken file are left out of the state, and would be left out of the lock.
    refuseErrors(found.broken);
    const installed = listInstalled(locks.lock?.value).map((fragment) => ({
      ...fragment,
      scope: moves.find(({ from }) => from === fragment.scope)?.to ?? fragment.scope,
    }));
    const changes = toFileChanges(await recoverBases(found, tree.root), [], { scopes: groupByScope(installed) });
    const notes = moves.map(({ from, to }) =>
      info("moved", `The scope ${from} is now ${to}, and its bases and kept edits follow.`, { file: to }),
    );
    return withMigration(project, withPending(tree, await followLinks(tree, changes)), notes);
  });
  return followed ?? project;
}
