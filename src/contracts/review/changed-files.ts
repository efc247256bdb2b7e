import { requireCommit, requireRepository } from "../../io/git/open.js";
import type { Repository } from "../../io/git/repository.js";
import { inProject } from "../validation/views.js";

const USUAL_BASES = ["refs/remotes/origin/HEAD", "origin/main", "origin/master", "main", "master"];

async function usualBase(repository: Repository): Promise<string | undefined> {
  for (const name of USUAL_BASES) {
    const commit = await repository.resolve(name);
    if (commit) return commit;
  }
  return undefined;
}

/** The files that this branch and the work tree have changed since they left `base`, or the main branch. */
export async function changedFiles(root: string, base: string | undefined): Promise<string[]> {
  const repository = await requireRepository(root, "Unless it is given files, review");
  const head = await repository.resolve("HEAD");
  const other = base === undefined ? ((await usualBase(repository)) ?? head) : await requireCommit(repository, base);
  // A shallow clone may hold no common commit, and then all that differs counts.
  const from = head && other ? ((await repository.mergeBase(head, other)) ?? other) : head;
  return inProject(repository, await repository.changedFiles(from, "anywhere"));
}
