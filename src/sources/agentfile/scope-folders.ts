import { warning, type Finding } from "../../findings/finding.js";
import { mapOrRefuse } from "../../findings/refusal.js";
import { resolvePath } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { Agentfile } from "./format.js";
import { listScopes } from "./scopes.js";

/** A warning for each declared scope whose folder is not there, by the scope's path. */
export async function findMissingScopes(tree: Tree, agentfile: Agentfile): Promise<Map<string, Finding>> {
  const missing = await mapOrRefuse(listScopes(agentfile.value), async ({ path, at = [] }) => {
    const origin = () => agentfile.locate([...at, "path"]);
    if (path === "." || (await tree.entry(await resolvePath(tree, path, { origin })))?.kind === "folder") return [];
    const hint = "Create the folder, correct the path, or remove the scope.";
    const message = `There is no folder ${path}, so that scope is skipped.`;
    return [[path, warning("scope-missing", message, { ...origin(), hint })] as const];
  });
  return new Map(missing.flat());
}
