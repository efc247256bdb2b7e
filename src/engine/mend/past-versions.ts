import { Refusal, unlessRefused } from "../../findings/finding.js";
import { findCommitItem } from "../../io/git/commit-tree.js";
import { Index, indexTree } from "../../io/git/index-tree.js";
import { openRepository } from "../../io/git/open.js";
import { isRegularFile } from "../../io/git/repository.js";
import { BACKUPS } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES, readIfPossible } from "../../io/tree/tree.js";
import { onDisk, type WorkTree } from "../../io/tree/work-tree.js";
import { hashBytes, listRunNames, readCopy, readRun, type Run } from "../write/runs.js";

// What a file held before now. Other branches do not count: what they hold may be newer.

const MOST_COMMITS = 30;

export interface PastVersion {
  readonly bytes: Buffer;
  /** Where it was found, as a message names it. */
  readonly source: string;
}

/** What one run did to a file. `before` and `after` are hashes, and undefined where there was no file. */
interface BackedUpChange {
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly isUndo: boolean;
  read(side: "before" | "after"): Promise<Buffer | undefined>;
}

export interface PastFiles {
  /** The file in the index, and then in the latest commits behind HEAD that changed it. */
  readFromGit(path: string): AsyncIterable<PastVersion>;
  /** Oldest first. */
  listChanges(path: string): BackedUpChange[];
  /** What the file has grown out of. A version that `undo` took back is not among them. */
  readAncestors(path: string): Promise<Buffer[]>;
  /** As anamnesis last left the file, and then as git has it. */
  readRecent(path: string): Promise<Buffer[]>;
}

async function readRuns(tree: WorkTree): Promise<Run[]> {
  const runs = await Promise.all((await listRunNames(tree, BACKUPS)).map((name) => readRun(tree, BACKUPS, name)));
  return runs.flatMap((run) => (run instanceof Refusal ? [] : (run ?? [])));
}

/** Whatever cannot be read is left out. */
export async function openPastFiles(tree: WorkTree): Promise<PastFiles> {
  const disk = onDisk(tree);
  const runs = (await unlessRefused(() => readRuns(disk))) ?? [];
  const repository = await openRepository(tree.root);
  const head = await unlessRefused(() => repository?.resolve("HEAD"));
  const index = repository && (await unlessRefused(async () => indexTree(repository, await Index.of(repository))));

  async function* readFromGit(file: string): AsyncIterable<PastVersion> {
    const staged = index && (await readIfPossible(index, file, MANAGED_FILE_BYTES));
    if (staged) yield { bytes: staged, source: "git's index" };
    if (!repository || head === undefined) return;
    const path = repository.location.prefix + file;
    const commits = (await unlessRefused(() => repository.commits([path], { from: head }))) ?? [];
    for (const { id } of commits.slice(0, MOST_COMMITS)) {
      const bytes = await unlessRefused(async () => {
        const item = await findCommitItem(repository, id, path);
        return item && isRegularFile(item) ? (await repository.blob(item.id)).bytes : undefined;
      });
      if (bytes && !staged?.equals(bytes)) yield { bytes, source: "git's history" };
    }
  }

  const listChanges = (path: string) =>
    runs.flatMap((run) =>
      run.record.files
        .filter((file) => file.path === path)
        .map((file): BackedUpChange => ({
          before: file.before,
          after: file.after,
          isUndo: run.record.undoes !== undefined,
          read: (side) => unlessRefused(() => readCopy(disk, run, file, side)),
        })),
    );

  async function addFromGit(path: string, backedUp: readonly (Buffer | undefined)[]): Promise<Buffer[]> {
    const versions = backedUp.filter((bytes) => bytes !== undefined);
    for await (const { bytes } of readFromGit(path)) versions.push(bytes);
    return versions;
  }

  return {
    readFromGit,
    listChanges,
    async readAncestors(path) {
      const versions: (Buffer | undefined)[] = [];
      let hash = hashBytes(await readIfPossible(disk, path, MANAGED_FILE_BYTES));
      for (const change of listChanges(path).toReversed()) {
        if (change.isUndo || change.after !== hash) continue;
        versions.push(await change.read("before"));
        hash = change.before;
      }
      return addFromGit(path, versions);
    },
    readRecent: async (path) => addFromGit(path, [await listChanges(path).at(-1)?.read("after")]),
  };
}
