import { isInstructionFile } from "../../clients/places.js";
import type { Finding } from "../../findings/finding.js";
import { readIgnoreRules } from "../../io/git/ignored.js";
import { indexTree, type Index } from "../../io/git/index-tree.js";
import type { Repository } from "../../io/git/repository.js";
import { LOCK } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { readLock } from "../state/lock.js";
import { isLeftOutOfGit } from "./named-things.js";
import { ReferenceHistory, toStaleFinding } from "./stale-references.js";

/** Warnings about the instructions that the next commit would leave naming something that is gone. */
export async function findStagedReferences(
  repository: Repository,
  index: Index,
  head: string,
  project: WorkTree,
): Promise<Finding[]> {
  const { prefix } = repository.location;
  const tree = indexTree(repository, index);
  const regions = Object.values((await readLock(tree, LOCK))?.value.units ?? {}).filter(
    ({ host }) => host === "markdown",
  );
  const paths = new Set(regions.map(({ file }) => file));
  for (const path of index.pathsEnding(/\.(?:mdc?|toml|cursorrules)/)) {
    if (path.startsWith(prefix) && isInstructionFile(path)) paths.add(path.slice(prefix.length));
  }
  const files = await Promise.all(
    Array.from(paths, async (path) => [path, (await tree.read(path, MANAGED_FILE_BYTES))?.toString() ?? ""] as const),
  );

  const isIgnored = await readIgnoreRules(project);
  const history = new ReferenceHistory({
    repository,
    head,
    index: tree,
    isExcused: (thing) => isLeftOutOfGit(thing, isIgnored),
  });
  return (await history.findStale(new Map(files), true)).map((stale) => toStaleFinding(stale, "in this commit"));
}
