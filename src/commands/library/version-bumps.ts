import { posix } from "node:path";
import { error, type Finding } from "../../findings/finding.js";
import { formatWays, shortId } from "../../findings/wording.js";
import type { Commit } from "../../io/git/repository.js";
import type { Revision } from "../../sources/library/libraries.js";
import type { Fragment } from "../../sources/library/manifest.js";
import { readFragmentAtRevision } from "../../sources/library/past-versions.js";
import { hashSources } from "../../sources/library/sources.js";

const listSources = ({ manifest }: Fragment) => [
  ...new Set(
    (manifest.value.capabilities ?? []).flatMap((capability) => ("source" in capability ? [capability.source] : [])),
  ),
];

export const hasSameContent = async (one: Fragment, other: Fragment): Promise<boolean> =>
  (await hashSources(one, listSources(one))) === (await hashSources(other, listSources(one)));

/** The commits that have each state of a fragment, newest first. A merged branch's own steps were never published. */
async function* walkStates(fragment: Fragment, { repository, commit, prefix }: Revision): AsyncIterable<string> {
  const paths = ["", ...listSources(fragment)].map((source) => posix.join(prefix, fragment.folder, source));
  for (let at: string | undefined = commit; at !== undefined;) {
    yield at;
    const changes: Commit[] = await repository.commits(paths, { from: at });
    at = changes[0]?.parents[0];
  }
}

/** Whether a fragment had other content under its present version, or a higher version: at `base`, or else at any time since it got that version. */
export async function checkVersionBump(fragment: Fragment, revision: Revision, base?: string): Promise<Finding[]> {
  const { id, version, manifest } = fragment;
  for await (const commit of base === undefined ? walkStates(fragment, revision) : [base]) {
    const earlier = await readFragmentAtRevision(fragment, { ...revision, commit });
    if (!earlier || earlier.version < version) return [];
    if (earlier.version === version && (await hasSameContent(fragment, earlier))) continue;
    const cause =
      earlier.version > version ? `was at version ${earlier.version}` : `had other content as version ${version}`;
    const hint = formatWays(
      ["raise it", `version: ${earlier.version + 1}`],
      ...(base === undefined
        ? [["if that was never published", "give the published branch with --base"] as const]
        : []),
    );
    return [
      error("version-not-bumped", `${id} ${cause} in ${shortId(commit)}.`, {
        ...manifest.locate(["version"]),
        hint,
      }),
    ];
  }
  return [];
}
