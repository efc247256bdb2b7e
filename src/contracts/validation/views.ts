import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { commitTree } from "../../io/git/commit-tree.js";
import { Index, indexTree } from "../../io/git/index-tree.js";
import { openRepository, requireCommit, requireRepository } from "../../io/git/open.js";
import { findFiles } from "../../io/git/project-files.js";
import type { Repository } from "../../io/git/repository.js";
import { memo } from "../../io/tree/memo.js";
import { DOCUMENT_BYTES, listFoldersDownTo, MANAGED_FILE_BYTES, readIfPossible } from "../../io/tree/tree.js";
import { workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { isSkipped } from "../deepschema/discovery.js";
import { openSchemas, type Schemas } from "../deepschema/schemas.js";
import type { ValidationView } from "./kind.js";

/** Reads files as `base` has them, or HEAD. A file that has been renamed since is found under its old name. */
function openPrevious(root: string, base: string | undefined): ValidationView["previous"] {
  const open = memo(async () => {
    const repository = await openRepository(root);
    const commit = await repository?.resolve(base ?? "HEAD");
    if (!repository || !commit) return undefined;
    const renames = memo(
      async () => new Map(Array.from(await repository.departures(commit), ([from, to]) => [to, from])),
    );
    return { tree: commitTree(repository, commit, ""), prefix: repository.location.prefix, renames };
  });
  return async (path) => {
    const past = await open("");
    if (!past) return undefined;
    const read = (old: string) => readIfPossible(past.tree, old, DOCUMENT_BYTES);
    const whole = past.prefix + path;
    const bytes = (await read(whole)) ?? (await read((await past.renames("")).get(whole) ?? whole));
    return bytes && { bytes, revision: base ?? "HEAD" };
  };
}

export async function refuseUnknownBase(root: string, base: string | undefined): Promise<void> {
  if (base !== undefined) await requireCommit(await requireRepository(root, "--base"), base);
}

export function openWorkView(tree: WorkTree, schemas: Schemas, base?: string): ValidationView {
  const { root } = tree;
  return {
    root,
    tree,
    schemas,
    files: memo((folder) => findFiles(tree, () => true, isSkipped, folder)),
    previous: openPrevious(root, base),
    onDisk: (path, run) => run(join(root, path)),
  };
}

/** The `paths` of a repository that lie in the project and in no skipped folder, from the project's root. */
function toProjectPaths({ location: { prefix } }: Repository, paths: readonly string[]): string[] {
  const isSearched = memo((folder) => !listFoldersDownTo(folder).some(isSkipped));
  return paths
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length))
    .filter((path) => isSearched(posix.dirname(path)));
}

/** Those of the project's files that are not as the commit `from` has them. */
export const listChangedPaths = async (repository: Repository, from: string | undefined, where: "index" | "anywhere") =>
  toProjectPaths(repository, await repository.changedFiles(from, where));

/** What is being committed, and the files that it adds, changes or deletes since `base`, or HEAD. */
export async function openStagedView(
  root: string,
  base?: string,
): Promise<{ view: ValidationView; changed: string[] }> {
  const repository = await requireRepository(root, "validate --staged");
  const index = await Index.of(repository);
  const tree = indexTree(repository, index);
  const disk = workTree(root);
  const files = async (folder: string) => {
    const entries = index.startingWith(repository.location.prefix + (folder && `${folder}/`));
    const paths = Array.from(entries, ({ path }) => path);
    return toProjectPaths(repository, paths);
  };

  /** A command gets the file itself where it can, since it may look at the neighbours too. */
  const onDisk: ValidationView["onDisk"] = async (path, run) => {
    const [staged, saved] = await Promise.all(
      [tree, disk].map((each) => readIfPossible(each, path, MANAGED_FILE_BYTES)),
    );
    if (!staged || saved?.equals(staged)) return run(join(root, path));
    const scratch = mkdtempSync(join(tmpdir(), "anamnesis-staged-"));
    try {
      mkdirSync(dirname(join(scratch, path)), { recursive: true });
      writeFileSync(join(scratch, path), staged);
      return await run(join(scratch, path));
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  };
  return {
    view: { root, tree, schemas: await openSchemas(tree, root), files, previous: openPrevious(root, base), onDisk },
    changed: await listChangedPaths(repository, await repository.resolve(base ?? "HEAD"), "index"),
  };
}
