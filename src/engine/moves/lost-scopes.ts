import { posix } from "node:path";
import { error, unlessRefused, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { FOREIGN_FOLDERS } from "../../io/git/project-files.js";
import { resolveEntry, type Tree } from "../../io/tree/tree.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { listScopes } from "../../sources/agentfile/scopes.js";
import type { ProjectState } from "../state/read-state.js";
import { createFitMeasure, findMovedScopes, groupByFolder, type ScopeMove } from "./moved-scopes.js";
import { measureLikeness, pairOff, type Candidate } from "./pairing.js";

/** Bounds the search in a very large tree. Nearer folders come first. */
const MOST_FOLDERS = 5000;

async function listFolders(tree: Tree): Promise<string[]> {
  const folders = [""];
  for (const folder of folders) {
    if (folders.length > MOST_FOLDERS) break;
    for (const name of (await unlessRefused(() => tree.list(folder))) ?? []) {
      const path = posix.join(folder, name);
      if (!FOREIGN_FOLDERS.has(name) && (await unlessRefused(() => tree.entry(path)))?.kind === "folder")
        folders.push(path);
    }
  }
  return folders.slice(1);
}

/** The scopes whose folders have moved while the Agentfile still has their old paths. */
export async function findLostScopes(tree: Tree, agentfile: Agentfile, state: ProjectState): Promise<ScopeMove[]> {
  const listed = listScopes(agentfile.value).map(({ path }) => path);
  const measureFit = createFitMeasure(tree);
  const candidates: Candidate<string>[] = [];
  let folders: string[] | undefined;
  for (const [from, units] of groupByFolder(state)) {
    if (!listed.includes(from) || (await resolveEntry(tree, from))) continue;
    // Any folder may have a file of the same name. Only a region's markers say whose it is.
    const regions = units.filter(({ address }) => address.format === "markdown");
    folders ??= (await listFolders(tree)).filter((folder) => !listed.includes(folder));
    for (const to of folders) {
      const fit = await measureFit(regions, { from, to });
      if (fit >= 0.5) candidates.push({ from, to, ranks: [fit, measureLikeness(from, to)] });
    }
  }
  return pairOff(candidates).map(({ from, to }) => ({ from, to }));
}

export function reportLostScope(agentfile: Agentfile, { from, to }: ScopeMove): Finding {
  const at = listScopes(agentfile.value).find(({ path }) => path === from)?.at ?? [];
  return error("moved", `The folder ${from} has moved to ${to}, and the Agentfile still has its old path.`, {
    ...agentfile.locate([...at, "path"]),
    hint: formatWays(["follow it", command("doctor", "--fix")]),
  });
}

/** `findings`, with each moved scope named in the place of its units, for which `keep` and `restore` are both wrong. */
export async function withScopeMoves(
  findings: readonly Finding[],
  tree: Tree,
  agentfile: Agentfile,
  state: ProjectState,
): Promise<Finding[]> {
  const inFolders = groupByFolder(state);
  if ([...inFolders.values()].every((units) => units.some(({ ours }) => ours))) return [...findings];
  const lost = await findLostScopes(tree, agentfile, state);
  const listed = await findMovedScopes(tree, agentfile.value, state);
  const moved = new Set([...lost, ...listed].flatMap(({ from }) => inFolders.get(from) ?? []).map(({ id }) => id));
  return [
    ...lost.map((move) => reportLostScope(agentfile, move)),
    ...listed.map(({ from, to }) =>
      error("moved", `The scope ${from} is now ${to}, and the lock still has its old path.`, {
        file: to,
        hint: command("update", "--apply"),
      }),
    ),
    ...findings.filter(({ unit }) => !moved.has(unit ?? "")),
  ];
}
