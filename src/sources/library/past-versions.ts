import { attempt, Refusal } from "../../findings/refusal.js";
import { openRevision } from "./git-library.js";
import { holdsFragment, type Location, type Revision } from "./libraries.js";
import { readFragment, type Fragment } from "./manifest.js";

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
