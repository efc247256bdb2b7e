import { info } from "../../findings/finding.js";
import { BASES, LOCK, ORIGINAL_MANIFEST } from "../../io/tree/layout.js";
import { withPending } from "../../io/tree/work-tree.js";
import { updateCommand, type Project } from "../project.js";

// The takeover of a project that the original anamnesis managed. It is a migration: the engine plans from its result.

/**
 * With no lock and no bases, and with the original's manifest, gives the project an ordinary lock and ordinary bases as
 * pending changes. The first command that changes a unit writes them too.
 */
export async function takeOver(project: Project): Promise<Project> {
  const { tree } = project;
  const isOriginals =
    (await tree.entry(ORIGINAL_MANIFEST)) && !(await tree.entry(LOCK)) && (await tree.list(BASES)).length === 0;
  if (!isOriginals) return project;
  const { convertManifest } = await import("./manifest.js");
  const note = info(
    "taken-over",
    "The original anamnesis managed this project, so its manifest stands in for the lock.",
    {
      file: ORIGINAL_MANIFEST,
      hint: `It is not read after \`${updateCommand(project)}\`, and can then be deleted.`,
    },
  );
  return { ...project, tree: withPending(tree, await convertManifest(project)), notes: [note] };
}
