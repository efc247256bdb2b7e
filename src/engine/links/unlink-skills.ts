import { info, type Finding } from "../../findings/finding.js";
import { readFolderFiles } from "../../io/tree/folder-files.js";
import { readItem } from "../../io/tree/items.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { withPending } from "../../io/tree/work-tree.js";
import { withMigration, type Project } from "../project.js";
import type { Rendering } from "../render/render.js";
import type { Locks } from "../state/lock.js";
import { isForOneClient, toLinkContent } from "../state/skill-links.js";

/**
 * The project with a copy of the real folder, edits and all, in the place of each link that is no longer wanted.
 * Undefined if there is none. The client sees what it saw before, so this needs no consent.
 */
export async function unlinkSkills(
  project: Project,
  renderings: readonly Rendering[],
  { units }: Pick<Locks, "units">,
): Promise<Project | undefined> {
  const { tree } = project;
  const changes: FileChange[] = [];
  const notes: Finding[] = [];
  for (const { to, path, folder } of renderings.flatMap(({ fresh }) => fresh?.conversions ?? [])) {
    // A link that was aimed elsewhere is the person's own now.
    const target = to === "copy" ? (await readItem(tree, path, new Set()))?.bytes?.toString() : undefined;
    if (target?.trim() !== toLinkContent(path, folder).text.trim()) continue;
    changes.push({ path, bytes: undefined, replacesLink: true });
    for (const { name, bytes, executable } of (await readFolderFiles(tree, folder)) ?? []) {
      const record = units.get(`${folder}/${name}`)?.record;
      if (record && isForOneClient(record, folder)) continue;
      changes.push({ path: `${path}/${name}`, bytes, mode: executable ? 0o777 : undefined });
    }
    notes.push(info("skill-unlinked", `A copy of ${folder} takes the place of this link.`, { file: path }));
  }
  if (changes.length === 0) return undefined;
  return withMigration(project, withPending(tree, changes), notes);
}
