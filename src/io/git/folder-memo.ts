import { memo } from "../tree/memo.js";
import type { GitItem, Repository } from "./repository.js";

const SMALL_FOLDER = 64;
const MOST_SMALL_FOLDERS = 10_000;

/** Keeps many small folders, which a walk through history meets again and again, and only the latest large ones. */
export function cacheFolders(read: Repository["folder"]): Repository["folder"] {
  const small = new Map<string, ReadonlyMap<string, GitItem>>();
  const recent = memo(read, 32);
  return async (id) => {
    const folder = small.get(id) ?? (await recent(id));
    if (small.size > MOST_SMALL_FOLDERS) small.clear();
    if (folder.size <= SMALL_FOLDER) small.set(id, folder);
    return folder;
  };
}
