import { error, type Finding } from "../../findings/finding.js";
import { mapOrRefuse } from "../../findings/refusal.js";
import { command, joinWords } from "../../findings/wording.js";
import { getOwn, sameValue } from "../../io/documents/values.js";
import type { FragmentRecord } from "../../io/generated/lock.js";
import { FRAGMENTS } from "../../io/tree/layout.js";
import type { Tree } from "../../io/tree/tree.js";
import { layersHash } from "../../policy/dna/layer-files.js";
import { DNA_LAYERS } from "../../policy/layout.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { findMissingScopes } from "../../sources/agentfile/scope-folders.js";
import { archived, locate, projectLibrary, type Library } from "../../sources/library/libraries.js";
import { sourceHash } from "../../sources/library/sources.js";
import { listRequests, type FragmentRequest } from "../render/requests.js";
import { findInstalled, listInstalled, requestKey, type Lock } from "../state/lock.js";
import { findStalePins } from "./pins.js";

/** The lock's names for the inputs, as the Agentfile spells them. */
const SPELLING: Record<string, string> = {
  agentsMd: "agents_md_path",
  claudeMd: "claude_md_path",
  ontologyFile: "ontology_file",
  project: "project.name",
  tools: "tools` or `adapters",
};

async function sourceChange(
  tree: Tree,
  library: Library,
  use: FragmentRequest,
  locked: FragmentRecord,
): Promise<string | undefined> {
  if (use.kind === "dna")
    return (await layersHash(tree)) === locked.sourceHash ? undefined : `a layer in ${DNA_LAYERS} changed`;
  const current = use.kind === "fragment" ? await locate([library], use.id) : undefined;
  if (!current) return locked.library === "project" ? `its folder in ${library.fragmentsDir} is gone` : undefined;
  if (locked.library !== "project") return `${current.folder} now takes its place`;
  const location = (locked.inputs.pinned === true && (await archived(current, use.version))) || current;
  return (await sourceHash(location, Object.keys(locked.sources))) === locked.sourceHash
    ? undefined
    : `its source in ${location.folder} changed`;
}

function inputChange(use: FragmentRequest, locked: FragmentRecord): string | undefined {
  if (use.version !== locked.version) return `the Agentfile has version ${use.version} and the lock ${locked.version}`;
  if (sameValue(use.inputs, locked.inputs)) return undefined;
  const inputs: Record<string, unknown> = use.inputs;
  const changed = Object.keys({ ...locked.inputs, ...inputs }).filter(
    (key) => !sameValue(inputs[key], locked.inputs[key]),
  );
  return `${joinWords(changed.map((key) => `\`${getOwn(SPELLING, key) ?? key}\``))} changed`;
}

/** Where the lock no longer records what the Agentfile and the project's own fragments ask for. It needs no library. */
export async function findStaleFragments(
  tree: Tree,
  agentfile: Agentfile,
  lock: Lock | undefined,
): Promise<{ id: string; finding: Finding }[]> {
  const uses = listRequests(agentfile.value);
  const library = projectLibrary(tree.beneath?.(FRAGMENTS) ?? tree);
  const noFolder = await findMissingScopes(tree, agentfile);
  const lastPosition = new Map(uses.map(({ id }, index) => [id, index]));
  const hint = command("update", "--apply");
  const nameOf = ({ id, scope }: { id: string; scope: string }) => (scope === "." ? id : `${id} in ${scope}`);

  const outdated = await mapOrRefuse(uses.entries(), async ([position, use]) => {
    const locked = findInstalled(lock, use.scope, use.id);
    // To see that a project has its first DeepSchema, `check` would have to search all of it.
    if (!locked && (noFolder.has(use.scope) || use.kind === "deepschema")) return [];
    if (!locked && use.kind === "dna" && (await layersHash(tree)) === undefined) return [];
    const gone = Object.keys(locked?.yieldsTo ?? {}).find((winner) => (lastPosition.get(winner) ?? -1) < position);
    const changedInput = locked && inputChange(use, locked);
    const cause = !locked
      ? "it has not been rendered"
      : (changedInput ??
        (await sourceChange(tree, library, use, locked)) ??
        (gone && `${gone} no longer overrides it`));
    if (!cause) return [];
    // A plain update leaves a pinned fragment as it is.
    const isHeldByPin = locked?.inputs.pinned === true && !changedInput && !gone;
    const cure = isHeldByPin ? command("update", use.id, "--apply", "--bump-pinned") : hint;
    return [
      {
        id: use.id,
        finding: error("stale", `${nameOf(use)} is out of date: ${cause}.`, {
          ...agentfile.locate(use.at),
          hint: cure,
        }),
      },
    ];
  });

  const wanted = new Set(uses.map(requestKey));
  const dropped = listInstalled(lock)
    .filter((installed) => !wanted.has(requestKey(installed)))
    .map((installed) => {
      const message = `${nameOf(installed)} is still installed, and the Agentfile no longer asks for it.`;
      return {
        id: installed.id,
        finding: error("stale", message, { ...agentfile.locate(["fragments"], "key"), hint }),
      };
    });
  return [...outdated.flat(), ...dropped];
}

export const staleFindings = async (tree: Tree, agentfile: Agentfile, lock: Lock): Promise<Finding[]> => [
  ...findStalePins(agentfile, lock),
  ...(await findStaleFragments(tree, agentfile, lock)).map(({ finding }) => finding),
];
