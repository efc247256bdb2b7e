import type { Item, Repository } from "./repository.js";

/** `compute`, with its results for the `size` keys that were used last kept at hand. */
export function memo<T>(compute: (key: string) => T, size = Infinity): (key: string) => T {
  const known = new Map<string, { readonly value: T }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.delete(key);
    known.set(key, entry);
    if (known.size > size) known.delete(known.keys().next().value ?? key);
    return entry.value;
  };
}

const SMALL_FOLDER = 64;
const MOST_SMALL_FOLDERS = 10_000;

/** Keeps many small folders, which a walk through history meets again and again, and only the latest large ones. */
export function folderMemo(read: Repository["folder"]): Repository["folder"] {
  const small = new Map<string, ReadonlyMap<string, Item>>();
  const recent = memo(read, 32);
  return async (id) => {
    const folder = small.get(id) ?? (await recent(id));
    if (small.size > MOST_SMALL_FOLDERS) small.clear();
    if (folder.size <= SMALL_FOLDER) small.set(id, folder);
    return folder;
  };
}
