import { findLineages, type Lineage, type Range } from "../../engine/history/lineages.js";
import { listUnitPaths, Past, toUnitName, type UnitVersion } from "../../engine/history/past.js";
import { findRoot, type StartOptions } from "../../engine/project.js";
import { readLocks } from "../../engine/state/lock.js";
import type { Unit } from "../../engine/state/read-state.js";
import { selectBy } from "../../engine/state/select.js";
import { unlessRefused } from "../../findings/finding.js";
import { requireCommit, requireRepository } from "../../io/git/open.js";
import type { Commit } from "../../io/git/repository.js";
import { workTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/file.js";
import { openProject } from "../open-project.js";
import { classifyCommit, classifyMerge, type EventKind } from "./event-kinds.js";

export interface UnitEvent {
  readonly commit: Commit;
  /** The unit's latest id. */
  readonly unit: string;
  readonly kind: EventKind;
  /** Tells which events are about copies of one thing. */
  readonly copy: Pick<Unit, "address" | "record">;
  /** The change of text, on one of the events that a commit has for a unit. */
  readonly change?: { readonly before: string | undefined; readonly after: string | undefined };
}

interface Timeline {
  /** Newest first. */
  readonly events: readonly UnitEvent[];
  /** A commit at which a shallow clone cuts the timeline short. */
  readonly cut: Commit | undefined;
}

/** All that a unit's events depend on, short of reading its text. */
async function outline(past: Past, commit: string, { names }: Lineage): Promise<string> {
  const { record } = (await past.findLockedUnit(commit, names)) ?? {};
  const files = record ? await Promise.all(names.map(({ prefix, file }) => past.findBlob(commit, prefix + file))) : [];
  return [record?.base, record?.kept, ...files].join();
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
  const unit = names[0].id;
  const copy = { address: names[0], record: (now ?? sides.find(Boolean))?.record };
  return kinds.map((kind, index) => ({
    commit,
    unit,
    kind,
    copy,
    change: index === kinds.length - 1 ? change : undefined,
  }));
}

async function buildTimeline(past: Past, lineages: Lineage[], range: Range, withChanges: boolean): Promise<Timeline> {
  const paths = [...new Set(lineages.flatMap(({ names }) => names.flatMap(listUnitPaths)))];
  const commits = paths.length === 0 ? [] : await past.repository.commits(paths, range);
  const events: UnitEvent[] = [];
  for (const commit of commits.filter(({ isCut }) => !isCut))
    for (const lineage of lineages) events.push(...(await listEvents(past, commit, lineage, withChanges)));
  return { events, cut: commits.find(({ isCut }) => isCut) };
}

export interface LogOptions extends StartOptions {
  /** Leave out this commit and all before it. */
  readonly since?: string;
  readonly patch?: boolean;
}

/** The timeline of the units that `selectors` name, by any name that they have had. Units that are gone count too. */
export async function readLog(selectors: readonly string[], options: LogOptions): Promise<Timeline> {
  const tree = workTree(findRoot(options));
  const repository = await requireRepository(tree.root, "log");
  const since = options.since === undefined ? undefined : await requireCommit(repository, options.since);
  const from = await repository.resolve("HEAD");
  const past = new Past(repository);
  const committed = from === undefined ? [] : await findLineages(past, { from, since });
  if (committed.length === 0) await readAgentfile(tree);

  // A unit that is not committed yet has an empty timeline, and is no typo.
  const migrated = selectors.length > 0 && ((await unlessRefused(() => openProject(options, tree)))?.tree ?? tree);
  const locks = migrated ? await unlessRefused(() => readLocks(migrated)) : undefined;
  const local = Array.from(locks?.units ?? [], ([id, { record }]): Lineage => ({
    names: [toUnitName("", id, record)],
    fragment: record.fragment,
  }));
  const selected = await selectBy(tree, [...committed, ...local], selectors, ({ names, fragment }) => ({
    paths: names.flatMap(({ id, file }) => [id, file]),
    fragment,
  }));
  if (from === undefined) return { events: [], cut: undefined };
  const lineages = committed.filter((each) => selected.has(each));
  return buildTimeline(past, lineages, { from, since }, options.patch ?? false);
}
