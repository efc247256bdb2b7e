import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, Refusal, warning, type Finding } from "../../findings/finding.js";
import { getOwn } from "../../io/documents/values.js";
import type { Pin } from "../../io/generated/lock-2.js";
import type { Progress } from "../../io/git/remote.js";
import { LOCK } from "../../io/tree/layout.js";
import { normalisePath } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { isGitEntry, type Agentfile } from "../../sources/agentfile/format.js";
import { createCatalogue, type Catalogue } from "../../sources/library/catalogue.js";
import { gitLibrary } from "../../sources/library/git-library.js";
import { bundledLibrary, folderLibrary, projectLibrary, type Library } from "../../sources/library/libraries.js";
import type { Pins } from "../state/lock-file.js";
import { readLock } from "../state/lock.js";

/** All that says where a project's fragments come from. */
export interface LibrarySources {
  readonly tree: WorkTree;
  readonly agentfile?: Agentfile;
  /** The `--library` folders. */
  readonly libraryFolders: readonly string[];
  readonly progress?: Progress;
}

export interface OpenedLibraries {
  /** In lookup order. */
  readonly libraries: readonly Library[];
  /** What the lock is to hold. */
  readonly pins: Pins;
  readonly findings: readonly Finding[];
}

/** A git library that has no pin in `pinned` gets one now. Any other is fetched only once something is read from it. */
export async function openLibraries(sources: LibrarySources, pinned?: Pins): Promise<OpenedLibraries> {
  const { tree, agentfile, libraryFolders, progress } = sources;
  const libraries = [
    projectLibrary(tree),
    ...(await Promise.all(libraryFolders.map((folder) => folderLibrary(folder)))),
  ];
  const entries = agentfile?.value.libraries ?? [];
  const known = pinned ?? (entries.some(isGitEntry) ? (await readLock(tree, LOCK))?.value.libraries : undefined);
  const pins = new Map<string, Pin>();
  const findings: Finding[] = [];

  for (const [index, entry] of entries.entries()) {
    const { name, dir = "" } = entry;
    const place = agentfile?.locate(["libraries", index]) ?? {};
    const folder = resolve(tree.root, normalisePath(dir));
    if (isGitEntry(entry)) {
      const cache = new (await import("../../sources/library/cache.js")).LibraryCache(
        entry,
        tree.root,
        place,
        progress,
      );
      const { commit, ref } = getOwn(known, name) ?? { commit: await cache.latest(), ref: entry.ref };
      pins.set(name, { commit, git: entry.git, path: entry.path, ref });
      libraries.push(gitLibrary(entry, commit, () => cache.holding(commit), place));
    } else if (existsSync(folder)) libraries.push(await folderLibrary(folder, dir, name));
    else {
      const hint = "Check it out there, or correct `dir`.";
      findings.push(
        warning("library-missing", `The folder of the library ${name} does not exist.`, { ...place, hint }),
      );
    }
  }
  return { libraries: [...libraries, bundledLibrary()], pins: Object.fromEntries(pins), findings };
}

export const openCatalogue = async (sources: LibrarySources): Promise<Catalogue> =>
  createCatalogue((await openLibraries(sources)).libraries);

/** For a command that only reports: a library that cannot be fetched is left out, with a warning. */
export async function openReachableLibraries(sources: LibrarySources): Promise<OpenedLibraries> {
  const { libraries, pins, findings } = await openLibraries(sources);
  const probes = await Promise.all(libraries.map(({ tree }) => attempt(() => tree.entry(""))));
  const faults = probes.flatMap((probe) => (probe instanceof Refusal ? probe.findings : []));
  return {
    libraries: libraries.filter((_library, index) => !(probes[index] instanceof Refusal)),
    pins,
    findings: [...findings, ...faults.map((fault): Finding => ({ ...fault, severity: "warning" }))],
  };
}
