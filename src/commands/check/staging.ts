import { checkTree } from "../../engine/check/check.js";
import { attempt, collectFindings, isError } from "../../findings/finding.js";
import { formatWays } from "../../findings/wording.js";
import { toPlainText } from "../../io/documents/text.js";
import { formatGitAdd } from "../../io/git/location.js";
import { BASES, DATA_DIR } from "../../io/tree/layout.js";
import { isWithin, MANAGED_FILE_BYTES, type Tree } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { GENERATORS } from "../generators.js";

/** Trying the check without each file in turn costs one check a file. */
const MOST_TRIALS = 12;

/** The index as it would be after `git add` of `paths`. */
function afterAdding(index: Tree, disk: Tree, paths: readonly string[]): Tree {
  const added = new Set(paths);
  const sourceOf = (path: string) => (added.has(path) ? disk : index);
  return {
    ...index,
    read: (path, limit) => sourceOf(path).read(path, limit),
    entry: async (path) =>
      (await sourceOf(path).entry(path)) ?? (paths.some((each) => isWithin(path, each)) ? disk.entry(path) : undefined),
  };
}

/** What a path holds, as far as `check` can tell the difference. A folder holds nothing that could be staged. */
async function readContent(tree: Tree, path: string): Promise<string | undefined> {
  const entry = await tree.entry(path);
  if (entry?.kind === "link") return `link ${entry.target}`;
  return entry?.kind === "file"
    ? `file ${toPlainText((await tree.read(path, MANAGED_FILE_BYTES))?.toString("latin1") ?? "")}`
    : undefined;
}

/** Where the work tree passes `check` and only staging is missing, the command that stages what is needed. */
export async function suggestStaging(index: Tree, disk: WorkTree, strict?: boolean): Promise<string | undefined> {
  const visited = new Set([`${DATA_DIR}/.gitignore`, `${DATA_DIR}/.gitattributes`]);
  const watched = (tree: Tree): Tree => ({
    ...tree,
    entry: (path) => (visited.add(path), tree.entry(path)),
    read: (path, limit) => (visited.add(path), tree.read(path, limit)),
  });
  const passes = async (tree: Tree) =>
    !(await collectFindings(() => checkTree(tree, GENERATORS, strict))).some(isError);
  if (!(await passes(watched(disk)))) return undefined;
  await passes(watched(index));

  let paths: string[] = [];
  for (const path of [...visited].sort()) {
    if ((await attempt(() => readContent(index, path))) !== (await attempt(() => readContent(disk, path))))
      paths.push(path);
  }
  if (!(await passes(afterAdding(index, disk, paths)))) return undefined;
  // A file may differ by work that is not meant for this commit. The bases and the like go with the lock regardless.
  const optional = paths.filter((path) => !isWithin(BASES, path) && !path.startsWith(`${DATA_DIR}/.git`));
  for (const path of optional.length > MOST_TRIALS ? [] : optional) {
    const fewer = paths.filter((each) => each !== path);
    if (await passes(afterAdding(index, disk, fewer))) paths = fewer;
  }

  return formatWays(["the work tree is right; stage it", formatGitAdd(disk.root, paths)]);
}
