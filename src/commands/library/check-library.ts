import { posix } from "node:path";
import { TOOLS } from "../../clients/clients.js";
import { listShippedSkills, readShippedSkill } from "../../contracts/validation/fragments.js";
import { tryRendering } from "../../engine/render/fragment.js";
import {
  attempt,
  collectFindings,
  distinct,
  error,
  Refusal,
  refuse,
  warning,
  type Finding,
} from "../../findings/finding.js";
import { command, formatWays, shortId } from "../../findings/wording.js";
import { readShallowCommits } from "../../io/git/location.js";
import { requireCommit } from "../../io/git/open.js";
import type { Commit } from "../../io/git/repository.js";
import { createCatalogue, type Catalogue } from "../../sources/library/catalogue.js";
import { readFragmentAtRevision } from "../../sources/library/git-library.js";
import {
  ARCHIVES,
  bundledLibrary,
  listOwnIds,
  MANIFEST,
  type Library,
  type Revision,
} from "../../sources/library/libraries.js";
import {
  listRequirements,
  readFragment,
  reportArchiveMismatch,
  type Fragment,
} from "../../sources/library/manifest.js";
import { checkDefaults } from "../../sources/library/params.js";
import { hashSources } from "../../sources/library/sources.js";
import { CAPABILITIES } from "../capabilities.js";

const listSources = ({ manifest }: Fragment) => [
  ...new Set(
    (manifest.value.capabilities ?? []).flatMap((capability) => ("source" in capability ? [capability.source] : [])),
  ),
];

const hasSameContent = async (one: Fragment, other: Fragment): Promise<boolean> =>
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
async function checkVersionBump(fragment: Fragment, revision: Revision, base?: string): Promise<Finding[]> {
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

/** Each client alone and all of them together, since what one gets depends on the others. */
async function tryAllRenderings(fragment: Fragment): Promise<Finding[]> {
  const results = await Promise.all(
    [TOOLS, ...TOOLS.map((tool) => [tool])].map((tools) => tryRendering(fragment, tools, CAPABILITIES)),
  );
  return [...(await collectFindings(() => checkDefaults(fragment))), ...results.flat()];
}

async function checkRequirements(fragment: Fragment, catalogue: Catalogue): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, { id, min_version: least = 1 }] of listRequirements(fragment).entries()) {
    const required = await attempt(() => catalogue.find(id));
    if (required instanceof Refusal || (required && required.version >= least)) continue;
    const place = fragment.manifest.locate(["requires", index]);
    findings.push(
      required
        ? error("fragment-requires", `${id} is only at version ${required.version}.`, {
            ...place,
            hint: "Lower `min_version`.",
          })
        : warning("fragment-requires", `Neither this library nor the bundled one has ${id}.`, {
            ...place,
            hint: "Projects will need another library that does.",
          }),
    );
  }
  return findings;
}

async function checkArchive(current: Fragment, name: string): Promise<Finding[]> {
  const archive = await readFragment({ ...current, folder: `${current.folder}/${ARCHIVES}/${name}` });
  if (String(archive.version) !== name) return [reportArchiveMismatch(archive, name)];
  const isOutgrown =
    archive.version < current.version ||
    (archive.version === current.version && (await hasSameContent(current, archive)));
  if (isOutgrown) return tryAllRenderings(archive);
  const hint = `Write \`version: ${archive.version + 1}\`.`;
  return [
    error("version-not-bumped", `${current.id} differs from its archive of version ${name}.`, {
      ...current.manifest.locate(["version"]),
      hint,
    }),
  ];
}

/** Judges every fragment of a library. `base` is the revision to compare versions with. */
export async function checkLibrary(library: Library, base?: string): Promise<{ ids: string[]; findings: Finding[] }> {
  const { tree, fragmentsDir } = library;
  const ids = await listOwnIds(library);
  const findings: Finding[] = [];
  for (const name of await tree.list(fragmentsDir)) {
    const file = `${fragmentsDir}/${name}`;
    if (ids.includes(name) || name.startsWith(".") || (await tree.entry(file))?.kind !== "folder") continue;
    const hint = `It needs a ${MANIFEST}, and a name of letters, digits, dots, hyphens and underscores.`;
    findings.push(error("library-invalid", "This folder is not a fragment.", { file: tree.name(file), hint }));
  }
  if (ids.length + findings.length === 0)
    refuse("library-invalid", "There is no fragment in this library.", {
      file: tree.name(fragmentsDir),
      hint: command("library", "new", "ID"),
    });

  const revision = await library.revision?.();
  const baseCommit =
    base === undefined
      ? undefined
      : revision
        ? await requireCommit(revision.repository, base)
        : refuse("git-missing", "--base needs a library that is in a git repository.", { hint: "Leave it out." });
  if (library.kind !== "project" && !revision)
    findings.push(
      warning("git-missing", "With no git history, a change without a new version cannot be seen.", {
        hint: "Commit the library.",
      }),
    );
  if (revision && base === undefined && readShallowCommits(revision.repository.location).size > 0)
    findings.push(
      warning("history-shallow", "In a shallow clone, a change without a new version can be missed.", {
        hint: "git fetch --unshallow",
      }),
    );

  const catalogue = createCatalogue([library, bundledLibrary()]);
  for (const id of ids) {
    const fragment = await attempt(() => catalogue.get(id));
    if (fragment instanceof Refusal) {
      findings.push(...fragment.findings);
      continue;
    }
    findings.push(...(await tryAllRenderings(fragment)), ...(await checkRequirements(fragment, catalogue)));
    for (const skill of listShippedSkills(fragment))
      findings.push(...(await collectFindings(async () => (await readShippedSkill(fragment, skill, {})).findings)));
    for (const name of (await tree.list(`${fragment.folder}/${ARCHIVES}`)).filter((each) => !each.startsWith(".")))
      findings.push(...(await collectFindings(() => checkArchive(fragment, name))));
    if (revision) findings.push(...(await collectFindings(() => checkVersionBump(fragment, revision, baseCommit))));
  }
  return { ids, findings: distinct(findings) };
}
