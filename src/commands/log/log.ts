import { findLineages, type Lineage } from "../../engine/history/lineages.js";
import { toUnitName, Past } from "../../engine/history/past.js";
import { findRoot, type StartOptions } from "../../engine/project.js";
import { readLocks } from "../../engine/state/read-locks.js";
import { selectBy } from "../../engine/state/select.js";
import { unlessRefused } from "../../findings/refusal.js";
import { requireCommit, requireRepository } from "../../io/git/open.js";
import { workTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/discover.js";
import { openProject } from "../open-project.js";
import { buildTimeline, type Timeline } from "./timeline.js";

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
  return buildTimeline(
    past,
    committed.filter((each) => selected.has(each)),
    { from, since },
    options.patch ?? false,
  );
}
