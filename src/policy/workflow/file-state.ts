import { listChangedPaths } from "../../contracts/validation/views.js";
import { attempt } from "../../findings/finding.js";
import { sha256 } from "../../io/documents/text.js";
import { getOwn } from "../../io/documents/values.js";
import type { FileState } from "../../io/generated/workflow-run.js";
import { openRepository } from "../../io/git/open.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";

async function hashFiles(root: string, paths: readonly string[]): Promise<Record<string, string>> {
  const hashes: [string, string][] = [];
  for (const path of paths) {
    // A tree of its own for each, so that no file is kept in memory.
    const tree = workTree(root);
    const bytes = await attempt(() => tree.read(path, MANAGED_FILE_BYTES));
    if (bytes instanceof Buffer) hashes.push([path, sha256(bytes)]);
    else hashes.push([path, JSON.stringify((await attempt(() => tree.entry(path))) ?? null)]);
  }
  return Object.fromEntries(hashes);
}

/** Enough to tell later what has changed. Undefined outside a repository. */
export async function readFileState(root: string): Promise<FileState | undefined> {
  const repository = await openRepository(root);
  if (!repository) return undefined;
  const commit = await repository.resolve("HEAD");
  return { commit, changed: await hashFiles(root, await listChangedPaths(repository, commit, "anywhere")) };
}

/** The files that differ from `before`, by whatever means, committed or not. */
export async function listChangedSince(root: string, before: FileState): Promise<string[]> {
  const repository = await openRepository(root);
  const differing = repository ? await listChangedPaths(repository, before.commit, "anywhere") : [];
  const hashesNow = await hashFiles(root, Object.keys(before.changed));
  return [...new Set([...differing, ...Object.keys(hashesNow)])].filter(
    (path) => getOwn(hashesNow, path) === undefined || getOwn(hashesNow, path) !== getOwn(before.changed, path),
  );
}
