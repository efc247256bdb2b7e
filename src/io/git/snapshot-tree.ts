import { join } from "node:path";
import { refuseOverLimit } from "../tree/limits.js";
import { memo } from "../tree/memo.js";
import type { Entry, Tree } from "../tree/tree.js";
import { linkEntry } from "../tree/work-tree.js";
import { Mode, type GitItem, type Repository } from "./repository.js";

/** The index or a commit, by paths from the top of the work tree. A folder's path may end in `/`. */
export interface Snapshot {
  item(path: string): Promise<GitItem | undefined>;
  names(folder: string): Promise<string[]>;
}

const NO_FILES = Object.values<number>(Mode);

/** The folder `prefix` of a snapshot. It never looks at the work tree. */
export function snapshotTree(repository: Repository, prefix: string, snapshot: Snapshot): Tree {
  const itemAt = memo((path) => snapshot.item(prefix + path));
  const blobOf = memo((id) => repository.blob(id));

  return {
    name: (path) => path,
    async entry(path): Promise<Entry | undefined> {
      const item = await itemAt(path);
      if (!item) return undefined;
      if (item.mode === Mode.folder) return { kind: "folder" };
      if (item.mode === Mode.submodule) return { kind: "repository" };
      if (item.mode !== Mode.link) return { kind: "file", mode: item.mode & 0o777 };
      return linkEntry(join(repository.location.top, prefix, path), String((await blobOf(item.id)).bytes));
    },
    async read(path, limit) {
      const item = await itemAt(path);
      if (!item || NO_FILES.includes(item.mode)) return undefined;
      const { size, bytes } = await blobOf(item.id);
      refuseOverLimit(path, size, limit);
      return bytes;
    },
    list: async (path) => (await snapshot.names(prefix + path)).sort(),
  };
}
