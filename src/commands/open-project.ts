import { followScopes } from "../engine/moves/follow-scopes.js";
import { findRoot, type Project, type StartOptions } from "../engine/project.js";
import { takeOver } from "../engine/takeover/takeover.js";
import { workTree, type WorkTree } from "../io/tree/work-tree.js";
import { readAgentfile } from "../sources/agentfile/file.js";
import type { Agentfile } from "../sources/agentfile/format.js";
import { CAPABILITIES } from "./capabilities.js";
import { GENERATORS } from "./generators.js";

/** A project as it is given to the engine: with the lists of capabilities and generators. */
export const toProject = (tree: WorkTree, agentfile: Agentfile, { library = [], progress }: StartOptions): Project => ({
  tree,
  agentfile,
  libraryFolders: library,
  progress,
  capabilities: CAPABILITIES,
  generators: GENERATORS,
});

/** A project that the original anamnesis managed is opened as the takeover leaves it. */
export async function openProject(options: StartOptions, tree = workTree(findRoot(options))): Promise<Project> {
  return followScopes(await takeOver(toProject(tree, await readAgentfile(tree), options)));
}
