import type { Lineage, Range } from "../../engine/history/lineages.js";
import { listUnitPaths, type Past, type UnitVersion } from "../../engine/history/past.js";
import type { Commit } from "../../io/git/repository.js";
import { classifyCommit, classifyMerge, type EventKind } from "./event-kinds.js";

export interface UnitEvent {
  readonly commit: Commit;
  /** The unit's latest id. */
  readonly unit: string;
  readonly kind: EventKind;
  /** The change of text, on one of the events that a commit has for a unit. */
  readonly change?: { readonly before: string | undefined; readonly after: string | undefined };
}

export interface Timeline {
  /** Newest first. */
  readonly events: readonly UnitEvent[];
  /** A commit at which a shallow clone cuts it short. */
  readonly cut: Commit | undefined;
}

/** All that a unit's events depend on, short of reading its text. */
async function outline(past: Past, commit: string, { names }: Lineage): Promise<string> {
  const { record } = (await past.findLockedUnit(commit, names)) ?? {};
  const hosts = record ? await Promise.all(names.map(({ prefix, file }) => past.findBlob(commit, prefix + file))) : [];
  return [record?.base, record?.kept, ...hosts].join();
}

async function listEvents(past: Past, commit: Commit, lineage: Lineage, withChanges: boolean): Promise<UnitEvent[]> {
  const { id, parents } = commit;
  const [own, ...inherited] = await Promise.all([id, ...parents].map((each) => outline(past, each, lineage)));
  if (parents.length > 0 && inherited.every((each) => each === own)) return [];

  const { names } = lineage;
  const [now, ...sides] = await Promise.all([id, ...parents].map((each) => past.unit(each, names)));
  const [first = "", second] = parents;
  async function fork(): Promise<UnitVersion | undefined> {
    const base = await past.repository.mergeBase(first, second ?? first);
    return base === undefined ? undefined : past.unit(base, names);
  }
  const kinds = second === undefined ? classifyCommit(now, sides[0]) : await classifyMerge(now, sides, fork);
  // A merge that drops an edit differs from the side that had it, which need not be the first.
  const before = (sides.find((side) => side?.text !== now?.text) ?? sides[0])?.text;
  const change = withChanges ? { before, after: now?.text } : undefined;
  return kinds.map((kind, index) => ({
    commit,
    unit: names[0].id,
    kind,
    change: index === kinds.length - 1 ? change : undefined,
  }));
}

export async function buildTimeline(
  past: Past,
  lineages: readonly Lineage[],
  range: Range,
  withChanges: boolean,
): Promise<Timeline> {
  const paths = [...new Set(lineages.flatMap(({ names }) => names.flatMap(listUnitPaths)))];
  const commits = paths.length === 0 ? [] : await past.repository.commits(paths, range);
  const events: UnitEvent[] = [];
  for (const commit of commits.filter(({ isCut }) => !isCut))
    for (const lineage of lineages) events.push(...(await listEvents(past, commit, lineage, withChanges)));
  return { events, cut: commits.find(({ isCut }) => isCut) };
}
