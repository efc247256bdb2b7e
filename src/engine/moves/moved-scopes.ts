import { groupBy, sameValue } from "../../io/documents/values.js";
import type { AgentfileDocument } from "../../io/generated/agentfile.js";
import { getOrMake } from "../../io/tree/memo.js";
import { isWithin, resolveEntry, type Tree } from "../../io/tree/tree.js";
import { listScopes } from "../../sources/agentfile/scopes.js";
import { readUnitsAt } from "../../units/managed-file.js";
import { classifyUnit } from "../check/drift.js";
import type { ProjectState, Unit } from "../state/read-state.js";
import { measureLikeness, pairOff } from "./pairing.js";

/** A scope's folder, as the lock has it and as it is now. */
export interface ScopeMove {
  readonly from: string;
  readonly to: string;
}

export const movePath = ({ from, to }: ScopeMove, path: string): string =>
  isWithin(from, path) ? to + path.slice(from.length) : path;

/** By scope, the written units that lie in its folder, and so move with it. */
export function groupByFolder({ units }: ProjectState): Map<string, Unit[]> {
  const inFolders = [...units.values()].filter(
    ({ record, address }) => record?.base !== undefined && record.scope !== "." && isWithin(record.scope, address.file),
  );
  return groupBy(inFolders, ({ record }) => record?.scope ?? "");
}

/** Gives a measure of how much of a scope's units another folder holds: 0 for none, 1 for all, just as recorded. */
export function createFitMeasure(tree: Tree): (units: readonly Unit[], move: ScopeMove) => Promise<number> {
  const read = new Map<string, ReturnType<typeof readUnitsAt>>();
  return async (units, move) => {
    let points = 0;
    for (const unit of units) {
      const { format, file, key } = unit.address;
      const path = movePath(move, file);
      const ours = (await getOrMake(read, `${format} ${path}`, () => readUnitsAt(format, tree, path))).get(key);
      const state = ours && classifyUnit({ ...unit, ours }, []);
      if (state) points += state === (unit.record?.kept ? "kept" : "clean") ? 2 : 1;
    }
    return points / (2 * units.length || 1);
  };
}

/** Leaves out each move into a folder whose own scope has not made way. */
function withoutOccupied(moves: readonly ScopeMove[], recorded: readonly string[]): readonly ScopeMove[] {
  const free = moves.filter(({ to }) => !recorded.includes(to) || moves.some(({ from }) => from === to));
  return free.length === moves.length ? moves : withoutOccupied(free, recorded);
}

/**
 * Pairs the lock's scopes with the Agentfile's, by what their folders hold. Names decide only between folders that fit
 * equally well, since several scopes may move at once, and one may take another's old name.
 */
export async function findMovedScopes(
  tree: Tree,
  agentfile: AgentfileDocument,
  state: ProjectState,
): Promise<readonly ScopeMove[]> {
  const installed = state.lock?.value.scopes ?? {};
  const recorded = Object.keys(installed).filter((path) => path !== ".");
  const listed = listScopes(agentfile).filter(({ path }) => path !== ".");
  const inFolders = groupByFolder(state);
  const measureFit = createFitMeasure(tree);

  const candidates = [];
  for (const from of recorded) {
    const units = inFolders.get(from) ?? [];
    const isDropped = !listed.some(({ path }) => path === from);
    if (isDropped && units.some(({ ours }) => ours)) continue;
    const ids = Object.entries(installed[from] ?? {}).flatMap(([id, { library }]) =>
      library === "built-in" ? [] : [id],
    );
    // A scope may write only at the root, as its rules do. Then its fragments are all that it can be known by.
    const isKnownByFragments = units.length === 0 && !(await resolveEntry(tree, from));
    for (const { path: to, fragments } of listed) {
      const fit = await measureFit(units, { from, to });
      const hasSameFragments = sameValue(ids.toSorted(), fragments.map(({ entry }) => entry.id).sort());
      if (fit === 0 && from !== to && !(isKnownByFragments && hasSameFragments)) continue;
      const ranks = [fit, from === to, hasSameFragments, isDropped, !recorded.includes(to), measureLikeness(from, to)];
      candidates.push({ from, to, ranks: ranks.map(Number) });
    }
  }
  const moves = pairOff(candidates).flatMap(({ from, to }) => (from === to ? [] : [{ from, to }]));
  return withoutOccupied(moves, recorded);
}
