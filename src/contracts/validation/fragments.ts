import { posix } from "node:path";
import { sampleValues } from "../../engine/render/fragment.js";
import { fillMarkdown } from "../../engine/render/template.js";
import { unlessRefused } from "../../findings/finding.js";
import { readDocumentAt } from "../../io/documents/pipeline.js";
import { FRAGMENTS } from "../../io/tree/layout.js";
import { isWithin, listFoldersDownTo, normalisePath, type Tree } from "../../io/tree/tree.js";
import { ARCHIVES, MANIFEST, projectLibrary, type Location } from "../../sources/library/libraries.js";
import { FRAGMENT, type Fragment } from "../../sources/library/manifest.js";
import { readSource } from "../../sources/library/sources.js";
import { readSkill, SKILL_FILE, type SkillRules } from "../intentloom/skills.js";

/** A fragment that is met as a folder of `tree`, whichever library it belongs to. */
export function toFragmentLocation(tree: Tree, folder: string): Location {
  const parent = posix.dirname(folder);
  const name = posix.basename(folder);
  const id = posix.basename(parent) === ARCHIVES ? posix.basename(posix.dirname(parent)) : name;
  const library = projectLibrary(tree);
  return { id, folder, library: isWithin(FRAGMENTS, folder) ? library : { ...library, within: undefined } };
}

/** Undefined if the folder has no valid manifest. */
export async function readFragmentInFolder(tree: Tree, folder: string): Promise<Fragment | undefined> {
  const manifest = await unlessRefused(() => readDocumentAt(FRAGMENT, tree, posix.join(folder, MANIFEST)));
  return manifest && { ...toFragmentLocation(tree, folder), manifest, version: manifest.value.version };
}

interface ShippedSkill {
  readonly index: number;
  readonly name: string;
  /** The SKILL.md, from the fragment's folder and in the library's tree. */
  readonly source: string;
  readonly path: string;
}

export const listShippedSkills = ({ manifest, folder }: Fragment): ShippedSkill[] =>
  (manifest.value.capabilities ?? []).flatMap((capability, index) => {
    if (capability.type !== "skill") return [];
    const source = posix.join(normalisePath(capability.source), SKILL_FILE);
    return [{ index, name: capability.name, source, path: posix.join(folder, source) }];
  });

/** Judges a skill with its placeholders filled. It is installed under its capability's name, so that name will do too. */
export async function readShippedSkill(fragment: Fragment, skill: ShippedSkill, rules: Omit<SkillRules, "folders">) {
  const source = await readSource(fragment, skill.source, () =>
    fragment.manifest.locate(["capabilities", skill.index, "source"]),
  );
  const folders = [skill.name, posix.basename(posix.dirname(skill.path))];
  return readSkill(source.file, Buffer.from(fillMarkdown(source, sampleValues(fragment))), { ...rules, folders });
}

/** The fragment in whose folder `path` lies. */
export async function findEnclosingFragment(tree: Tree, path: string): Promise<Fragment | undefined> {
  for (const folder of listFoldersDownTo(posix.dirname(path)).toReversed()) {
    const fragment = await readFragmentInFolder(tree, folder);
    if (fragment) return fragment;
  }
  return undefined;
}
