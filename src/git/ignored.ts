import ignore, { type Ignore } from "ignore";
import { HOST_BYTES } from "../tree/limits.js";
import { workTree } from "../tree/work-tree.js";
import { trackedAmong } from "./open.js";
import { locateGit } from "./repository.js";

/**
 * Which of `files` are untracked and ignored by the repository's own .gitignore files. A person's global excludes do
 * not count, since every teammate must get the same answer.
 */
export async function ignoredAmong(root: string, files: readonly string[]): Promise<Set<string>> {
  const location = locateGit(root);
  if (!location) return new Set();
  const tree = workTree(location.top);
  const rules = new Map<string, Ignore | undefined>();

  async function rulesIn(folder: string): Promise<Ignore | undefined> {
    if (!rules.has(folder)) {
      const bytes = await tree.read(`${folder}.gitignore`, HOST_BYTES);
      rules.set(folder, bytes && ignore({ ignorecase: false, allowRelativePaths: true }).add(bytes.toString()));
    }
    return rules.get(folder);
  }

  /** Going down the path: an ignored folder hides all below it, and the nearest .gitignore has the last word. */
  async function isIgnored(path: string): Promise<boolean> {
    const names = path.split(/(?<=\/)/);
    for (let depth = 1; depth <= names.length; depth++) {
      for (let from = depth - 1; from >= 0; from--) {
        const verdict = (await rulesIn(names.slice(0, from).join("")))?.test(names.slice(from, depth).join(""));
        if (verdict?.ignored) return true;
        if (verdict?.unignored) break;
      }
    }
    return false;
  }

  // A project inside an ignored folder is no part of that repository.
  if (location.prefix !== "" && (await isIgnored(location.prefix))) return new Set();
  const ignored = new Set<string>();
  for (const file of files) if (await isIgnored(location.prefix + file)) ignored.add(file);
  for (const file of await trackedAmong(root, [...ignored])) ignored.delete(file);
  return ignored;
}
