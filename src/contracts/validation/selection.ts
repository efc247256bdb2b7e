import { posix } from "node:path";
import { mapOrRefuse, refuse } from "../../findings/finding.js";
import {
  DOCUMENT_BYTES,
  isWithin,
  listFoldersDownTo,
  readIfPossible,
  resolvePath,
  type Tree,
} from "../../io/tree/tree.js";
import { MANIFEST_LOCK_NAME, SOURCE_MAP_NAME } from "../intentloom/metadata.js";
import { AIF } from "../layout.js";
import { listShippedSkills, readFragmentInFolder } from "./fragments.js";
import type { ValidationView } from "./kind.js";

/** The files that `paths` name, and those that `listFiles` finds in the folders that they name. */
export async function selectFiles(
  tree: Tree,
  paths: readonly string[],
  listFiles: (folder: string) => Promise<readonly string[]>,
): Promise<{ named: string[]; found: string[] }> {
  const named = new Set<string>();
  const found = new Set<string>();
  const located = await mapOrRefuse(paths, async (path) => {
    const real = await resolvePath(tree, path);
    const kind = real === "" ? "folder" : (await tree.entry(real))?.kind;
    if (kind === "file" || kind === "folder") return { path, real, kind };
    const hint = "Correct the path.";
    return refuse("file-missing", "There is no such file or folder.", { file: tree.name(path), hint });
  });
  for (const { path, real, kind } of located) {
    if (kind === "file") named.add(path);
    else for (const file of await listFiles(real)) if (isWithin(real, file)) found.add(file);
  }
  return { named: [...named], found: [...found].filter((path) => !named.has(path)) };
}

/** The documents that cannot be judged apart from one at `path`. */
export async function findCompanions(
  { tree }: ValidationView,
  path: string,
  type: string | undefined,
): Promise<string[]> {
  if (type === "manifest-lock" && posix.basename(path) === MANIFEST_LOCK_NAME)
    return [posix.join(path, "..", SOURCE_MAP_NAME)];
  const fragment = type === "fragment" ? await readFragmentInFolder(tree, posix.dirname(path)) : undefined;
  return fragment ? listShippedSkills(fragment).map((skill) => skill.path) : [];
}

/** The source maps that hold a checksum of one of the `changed` files. */
export async function findSourceMaps({ tree }: ValidationView, changed: readonly string[]): Promise<string[]> {
  const maps: string[] = [];
  for (const base of new Set(changed.flatMap((path) => listFoldersDownTo(posix.dirname(path))))) {
    const path = posix.join(base, AIF, SOURCE_MAP_NAME);
    const bytes = await readIfPossible(tree, path, DOCUMENT_BYTES);
    if (bytes && changed.some((file) => bytes.includes(JSON.stringify(posix.relative(base, file))))) maps.push(path);
  }
  return maps;
}
