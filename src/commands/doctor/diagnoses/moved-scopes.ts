import { followScopes } from "../../../engine/moves/follow-scopes.js";
import { findLostScopes, reportLostScope } from "../../../engine/moves/lost-scopes.js";
import { movePath, type ScopeMove } from "../../../engine/moves/moved-scopes.js";
import type { Project } from "../../../engine/project.js";
import { prepareAgentfile } from "../../../engine/write/prepare-changes.js";
import type { Path, ValueEdit } from "../../../io/documents/values.js";
import { filterIgnored } from "../../../io/git/ignored.js";
import type { FileChange } from "../../../io/tree/overlay.js";
import { isWithin, normalisePath } from "../../../io/tree/tree.js";
import { afterPending } from "../../../io/tree/work-tree.js";
import { editAgentfile } from "../../../sources/agentfile/file.js";
import type { Agentfile } from "../../../sources/agentfile/format.js";
import type { Diagnosis } from "../examination.js";

/** The Agentfile with each path that lies in a moved folder brought up to date. */
function withMovedPaths(agentfile: Agentfile, moves: readonly ScopeMove[]): Agentfile {
  const { project, overrides } = agentfile.value;
  const innermostFirst = moves.toSorted((a, b) => b.from.length - a.from.length);
  function follow(path: Path, written: string | undefined): ValueEdit[] {
    const old = normalisePath(written ?? ".");
    const move = innermostFirst.find(({ from }) => isWithin(from, old));
    return move ? [{ kind: "set", path, value: movePath(move, old) }] : [];
  }
  return editAgentfile(
    agentfile,
    ...(project.scopes ?? []).flatMap((scope, index) =>
      (["path", "extends"] as const).flatMap((key) => follow(["project", "scopes", index, key], scope[key])),
    ),
    ...(overrides?.regions ?? []).flatMap(({ file }, index) => follow(["overrides", "regions", index, "file"], file)),
    ...(overrides?.files ?? []).flatMap(({ path }, index) => follow(["overrides", "files", index, "path"], path)),
  );
}

/** All moves at once, since one scope may lie in another. The stale output that is left is a problem of its own. */
async function followMoves(project: Project, moves: readonly ScopeMove[]): Promise<readonly FileChange[]> {
  const agentfile = withMovedPaths(project.agentfile, moves);
  const { tree } = await followScopes({ ...project, agentfile });
  return afterPending(tree, await prepareAgentfile(tree, agentfile));
}

/** Scopes whose folders have moved without the Agentfile. */
export const movedScopes: Diagnosis = async ({ project, found }) => {
  if (!project || !found) return [];
  const lost = await findLostScopes(project.tree, project.agentfile, found);
  // A build may have copied a folder that was then deleted.
  const ignored = await filterIgnored(
    project.tree,
    lost.map(({ to }) => `${to}/`),
  );
  const moves = lost.filter(({ to }) => !ignored.has(`${to}/`));
  return moves.map((move) => ({
    finding: reportLostScope(project.agentfile, move),
    subject: move.from,
    repairs: [
      {
        name: "follow-move",
        label: `change its path to ${move.to}`,
        isSafe: true,
        changes: () => followMoves(project, moves),
      },
    ],
  }));
};
