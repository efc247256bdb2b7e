import fs from "node:fs";
import { join, resolve } from "node:path";
import { GitIndexManager } from "isomorphic-git/managers";
import { FileSystem } from "isomorphic-git/models";
import { gitEnvironment, type GitLocation } from "./location.js";
import { Mode, type GitItem } from "./repository.js";

export interface IndexEntry extends GitItem {
  readonly path: string;
  readonly stage: number;
  readonly isPlaceholder: boolean;
}

/** The fields of an entry that we use, for which isomorphic-git declares no type. */
interface LibraryEntry {
  readonly path: string;
  readonly mode: number;
  readonly oid: string;
  readonly flags: { readonly stage: number; readonly intentToAdd: boolean };
  readonly stages: readonly (LibraryEntry | undefined)[];
}

/**
 * The index through isomorphic-git, in git's order. Throws for the kinds that it would silently misread: it ignores
 * GIT_INDEX_FILE, and takes the files of a split or sparse index for absent.
 */
export async function readIndex(location: GitLocation): Promise<IndexEntry[]> {
  const { top, gitFolder } = location;
  const file = join(gitFolder, "index");
  if (resolve(top, gitEnvironment(location).GIT_INDEX_FILE ?? file) !== file) throw new Error("GIT_INDEX_FILE is set");
  if (!fs.existsSync(file)) return [];
  const shared = fs.readdirSync(gitFolder).flatMap((name) => /^sharedindex\.(\w+)$/.exec(name)?.[1] ?? []);
  if (shared.some((id) => fs.readFileSync(file).includes(id, 0, "hex"))) throw new Error("the index is split");

  let entries: readonly LibraryEntry[] = [];
  const options = { fs: new FileSystem(fs), gitdir: gitFolder, cache: {} };
  await GitIndexManager.acquire(options, (index: { entries: LibraryEntry[] }) => (entries = index.entries));
  if (entries.some(({ mode }) => mode === Mode.folder)) throw new Error("the index is sparse");
  return entries
    .flatMap(({ stages }) => stages.filter((entry) => entry !== undefined))
    .map(({ path, mode, oid: id, flags }) => ({ path, mode, id, stage: flags.stage, isPlaceholder: flags.intentToAdd }))
    .sort((a, b) => Buffer.compare(Buffer.from(a.path), Buffer.from(b.path)));
}
