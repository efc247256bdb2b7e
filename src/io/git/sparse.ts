import { existsSync } from "node:fs";
import { join } from "node:path";
import { onDisk, type WorkTree } from "../tree/work-tree.js";
import { locateGit } from "./location.js";

/**
 * `tree` with the files that a sparse checkout leaves out, as the index has them: they are absent, and nobody deleted
 * them. Any other checkout pays for one look at git's folder.
 */
export async function withAbsentFiles(tree: WorkTree): Promise<WorkTree> {
  const location = onDisk(tree).refuseAbsent ? undefined : locateGit(tree.root);
  if (!location || !existsSync(join(location.gitFolder, "info/sparse-checkout"))) return tree;
  return (await import("./sparse-tree.js")).openSparseTree(tree, location);
}
