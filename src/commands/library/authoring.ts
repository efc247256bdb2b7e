import { findRoot, resolveStartFolder, type StartOptions } from "../../engine/project.js";
import { refuse } from "../../findings/refusal.js";
import { requireId } from "../../io/documents/names.js";
import { fromLines } from "../../io/documents/text.js";
import { inlineYaml } from "../../io/documents/yaml-scalars.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { resolvePath } from "../../io/tree/paths.js";
import { workTree } from "../../io/tree/work-tree.js";
import { findAgentfiles } from "../../sources/agentfile/discover.js";
import {
  folderLibrary,
  openLibraryFolder,
  locate,
  MANIFEST,
  listOwnIds,
  projectLibrary,
  type Library,
} from "../../sources/library/libraries.js";

/**
 * The library that an author means, and its folder: the one given, or else the working directory if that is one, or else
 * the project's own fragments. Outside a project, the working directory becomes one.
 */
export async function openAuthoredLibrary(
  where: StartOptions,
  given = where.library?.[0],
): Promise<{ library: Library; root: string }> {
  if (given !== undefined) return { library: await folderLibrary(given), root: given };
  const start = resolveStartFolder(where);
  const here = openLibraryFolder("folder", start, "");
  const project = workTree(findRoot(where));
  const isProject = (await listOwnIds(here)).length === 0 && (await findAgentfiles(project)).length > 0;
  return isProject
    ? { library: projectLibrary(project), root: project.root }
    : { library: await folderLibrary(start, ""), root: start };
}

/** The files of a fragment that is valid as it stands. */
export async function scaffold(library: Library, id: string): Promise<FileChange[]> {
  requireId(id, "A fragment's id", "anamnesis library new code-review");
  const { tree, fragmentsDir: shelf, within } = library;
  const folder = (await locate([library], id))?.folder ?? (await resolvePath(tree, `${shelf}/${id}`, { within }));
  if (await tree.entry(folder))
    refuse("fragment-exists", "This folder exists already.", { file: tree.name(folder), hint: "Choose another id." });

  const files = {
    [MANIFEST]: [
      `id: ${inlineYaml(id)}`,
      "# Raise this with every change.",
      "version: 1",
      `description: Instructions about ${id}`,
      "# Suggest it to the projects that it fits:",
      "# detect: { file_exists: path/in/the/project }",
      "capabilities:",
      "  - type: project_memory",
      "    source: content/agents.snippet.md",
      `    region: ${inlineYaml(id)}`,
    ],
    "content/agents.snippet.md": [
      `## ${id}`,
      "",
      "- Replace this with what agents get wrong here: exact commands, generated files, dangerous operations.",
    ],
  };
  return Object.entries(files).map(([name, lines]) => ({
    path: `${folder}/${name}`,
    bytes: Buffer.from(fromLines(lines)),
  }));
}
