import { posix } from "node:path";
import { attempt, Refusal, refuse, type Place } from "../../findings/finding.js";
import { shortId } from "../../findings/wording.js";
import { commitTree } from "../../io/git/commit-tree.js";
import type { Repository } from "../../io/git/repository.js";
import { normalisePath, type Tree } from "../../io/tree/tree.js";
import type { GitEntry } from "../agentfile/format.js";
import { holdsFragment, LIBRARY_LAYOUT, type Library, type Location, type Revision } from "./libraries.js";
import { readFragment, type Fragment } from "./manifest.js";

const namePaths = (library: string, commit: string) => (path: string) => `${library}@${shortId(commit)}/${path}`;

/** A library's files at one commit. */
const openRevision = (name: string, { repository, commit, prefix }: Revision): Tree => ({
  ...commitTree(repository, commit, prefix),
  name: namePaths(name, commit),
});

/** A git library at its pinned commit. `fetch` is called only once something is read. */
export function gitLibrary(entry: GitEntry, commit: string, fetch: () => Promise<Repository>, place: Place): Library {
  const { name, path: folder = "." } = entry;
  const prefix = posix.join(normalisePath(folder), "/").replace(/^\.\//, "");

  async function open(): Promise<{ revision: Revision; tree: Tree }> {
    const revision = { repository: await fetch(), commit, prefix };
    const tree = openRevision(name, revision);
    if ((await tree.list("")).some((each) => each === "fragments" || each === "base")) return { revision, tree };
    return refuse("library-invalid", `The library ${name} has no ${prefix}fragments/ at ${shortId(commit)}.`, {
      ...place,
      hint: "A library holds fragments/<id>/fragment.yaml. If that is not at the repository's top, give its `path`.",
    });
  }
  let opening: ReturnType<typeof open> | undefined;
  const openOnce = () => (opening ??= open());

  return {
    kind: "git",
    name,
    ...LIBRARY_LAYOUT,
    revision: async () => (await openOnce()).revision,
    tree: {
      entry: async (path) => (await openOnce()).tree.entry(path),
      read: async (path, limit) => (await openOnce()).tree.read(path, limit),
      list: async (path) => (await openOnce()).tree.list(path),
      name: namePaths(name, commit),
    },
  };
}

/** A fragment as a commit of its library has it. Undefined if it is absent there, or does not read. */
export async function readFragmentAtRevision(
  { id, library, folder }: Location,
  revision: Revision,
): Promise<Fragment | undefined> {
  const tree = openRevision(library.name, revision);
  const location = { id, folder, library: { ...library, tree, revision: async () => revision } };
  const fragment = await attempt(async () => ((await holdsFragment(location)) ? readFragment(location) : undefined));
  if (!(fragment instanceof Refusal)) return fragment;
  if (fragment.findings.some(({ code }) => code === "library-cache-damaged")) throw fragment;
  return undefined;
}

/** The last state in which a fragment had `version`, by its library's history. */
export async function findPastVersion(current: Location, version: number): Promise<Fragment | undefined> {
  const revision = await current.library.revision?.();
  if (!revision) return undefined;
  const { repository, commit, prefix } = revision;
  for (const { id } of await repository.commits([prefix + current.folder], { from: commit })) {
    const fragment = await readFragmentAtRevision(current, { ...revision, commit: id });
    if (fragment?.version === version) return fragment;
  }
  return undefined;
}
