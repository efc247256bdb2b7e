import { findRoot, type StartOptions } from "../../engine/project.js";
import { openReachableLibraries } from "../../engine/render/open-libraries.js";
import { readLocks } from "../../engine/state/read-locks.js";
import { listRunNames } from "../../engine/write/runs.js";
import { refuse, unlessRefused } from "../../findings/refusal.js";
import { BACKUPS } from "../../io/tree/layout.js";
import { workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/discover.js";
import { findFragmentLists } from "../../sources/agentfile/lists.js";
import { listCandidateIds } from "../../sources/library/libraries.js";
import { openProject } from "../open-project.js";

const listIds = async (tree: WorkTree) =>
  findFragmentLists((await readAgentfile(tree)).value).flatMap(({ entries }) => entries.map(({ id }) => id));

async function listOffered(tree: WorkTree): Promise<string[]> {
  // A fetch says so before it starts, and one that asks for a password has no place behind the Tab key.
  const progress = () => refuse("library-unreachable", "This library is not in the cache.");
  return listCandidateIds((await openReachableLibraries(await openProject({ progress }, tree))).libraries);
}

const NAMES = {
  units: async (tree: WorkTree) => [
    ...(await readLocks((await openProject({}, tree)).tree)).units.keys(),
    ...(await listIds(tree)),
  ],
  listed: listIds,
  offered: listOffered,
  backups: (tree: WorkTree) => listRunNames(tree, BACKUPS),
  libraries: async (tree: WorkTree) => ((await readAgentfile(tree)).value.libraries ?? []).map(({ name }) => name),
};

export type NameKind = keyof typeof NAMES;

/** A project's names of one kind. None where they cannot be read. */
export const listNames = async (kind: NameKind, where: StartOptions): Promise<string[]> => [
  ...new Set(await unlessRefused(() => NAMES[kind](workTree(findRoot(where))))),
];
