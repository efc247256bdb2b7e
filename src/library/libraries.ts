import { realpathSync } from "node:fs";
import { join } from "node:path";
import { refuse } from "../findings/refusal.js";
import { installationFolder } from "../tree/installation.js";
import { FRAGMENTS } from "../tree/layout.js";
import { type ResolveOptions, resolvePath } from "../tree/paths.js";
import type { Tree } from "../tree/tree.js";
import { workTree } from "../tree/work-tree.js";

export const MANIFEST = "fragment.yaml";

export interface Library {
  /** What the lock records. Every `--library` is "folder": its path differs from one machine to the next. */
  readonly name: "project" | "folder" | "bundled";
  readonly tree: Tree;
  /** The folder that holds one folder for each fragment. */
  readonly shelf: string;
  /** What a fragment may read. */
  readonly within: ResolveOptions["within"];
}

/** Where one version of a fragment is. */
export interface Location {
  readonly id: string;
  readonly library: Library;
  readonly folder: string;
}

export const projectLibrary = (tree: Tree): Library => ({
  name: "project",
  tree,
  shelf: FRAGMENTS,
  within: { folder: FRAGMENTS, called: FRAGMENTS },
});

export const libraryAt = (name: Library["name"], root: string, shown: string): Library => ({
  name,
  tree: workTree(root, (path) => join(shown, path)),
  shelf: "fragments",
  within: { folder: "", called: "its library" },
});

async function folderLibrary(folder: string): Promise<Library> {
  const hint = "A library is a folder that holds fragments/<id>/fragment.yaml.";
  const { tree } = libraryAt("folder", folder, folder);
  const names = await tree.list("");
  if (!(await tree.entry("")))
    refuse("library-invalid", "This --library folder does not exist.", { file: folder, hint });
  if (!names.includes("fragments")) {
    const manifests = await Promise.all(
      [MANIFEST, ...names.filter((name) => name !== "base").map((name) => `${name}/${MANIFEST}`)].map((path) =>
        tree.entry(path),
      ),
    );
    if (manifests.some(Boolean))
      refuse("library-invalid", "This --library folder is not the top of a library.", { file: folder, hint });
  }
  return libraryAt("folder", realpathSync(folder), folder);
}

/** The libraries in lookup order. */
export async function openLibraries(tree: Tree, folders: readonly string[]): Promise<Library[]> {
  const installation = installationFolder();
  const given = await Promise.all(folders.map(folderLibrary));
  return [projectLibrary(tree), ...given, libraryAt("bundled", installation, installation)];
}

async function holdsFragment({ library: { tree, within }, folder }: Location): Promise<boolean> {
  return (await tree.entry(await resolvePath(tree, `${folder}/${MANIFEST}`, { within })))?.kind === "file";
}

/** The current version of a fragment, in the first library that has it. */
export async function locate(libraries: readonly Library[], id: string): Promise<Location | undefined> {
  for (const library of libraries) {
    const folders = [`${library.shelf}/${id}`, ...(id === "base" && library.name === "folder" ? ["base"] : [])];
    for (const folder of folders) if (await holdsFragment({ id, library, folder })) return { id, library, folder };
  }
  return undefined;
}

export async function archived(current: Location, version: number): Promise<Location | undefined> {
  const location = { ...current, folder: `${current.folder}/.versions/${version}` };
  return (await holdsFragment(location)) ? location : undefined;
}

/** The ids that may be on offer, sorted. `locate` tells whether one really is. */
export async function candidateIds(libraries: readonly Library[]): Promise<string[]> {
  const names = await Promise.all(
    libraries.map(async ({ tree, shelf, within }) => tree.list(await resolvePath(tree, shelf, { within }))),
  );
  return [...new Set(["base", ...names.flat()])].filter((name) => /^[A-Za-z0-9][A-Za-z0-9._-]*$/.test(name)).sort();
}
