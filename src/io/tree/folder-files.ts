import { refuse } from "../../findings/finding.js";
import { isExecutable } from "./overlay.js";
import { MANAGED_FILE_BYTES, resolvePath, type ResolveOptions, type Tree } from "./tree.js";

const MOST_FILES = 1000;

/** What tools leave in a folder by themselves, which differs from one machine to the next. */
export const LITTER = /^(?:\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|node_modules|\.git|\.venv|\..*\.sw[op]|.*~)$/;

export interface FolderFile {
  /** The file's path within the folder. */
  readonly name: string;
  /** For messages. */
  readonly file: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}

/** Every file in a folder and below it, in order, with links followed. Undefined if there is no such folder. */
export async function readFolderFiles(
  tree: Tree,
  folder: string,
  options: ResolveOptions = {},
): Promise<FolderFile[] | undefined> {
  const files: FolderFile[] = [];
  let seen = 0;
  async function walk(real: string, prefix: string, trail: readonly string[]): Promise<void> {
    for (const name of (await tree.list(real)).filter((each) => !LITTER.test(each))) {
      const path = await resolvePath(tree, `${real}/${name}`, options);
      const entry = await tree.entry(path);
      if (++seen > MOST_FILES || trail.includes(path)) {
        const flaw = seen > MOST_FILES ? `holds more than ${MOST_FILES} files` : "holds a link to itself";
        const hint = "Move out what does not belong in it.";
        refuse("document-too-large", `This folder ${flaw}.`, { file: tree.name(folder), hint });
      }
      if (entry?.kind === "folder") await walk(path, `${prefix}${name}/`, [...trail, path]);
      const bytes = await tree.read(path, MANAGED_FILE_BYTES);
      if (bytes && entry?.kind === "file")
        files.push({ name: prefix + name, file: tree.name(path), bytes, executable: isExecutable(entry.mode) });
    }
  }
  const real = await resolvePath(tree, folder, options);
  if ((await tree.entry(real))?.kind !== "folder") return undefined;
  await walk(real, "", [real]);
  return files;
}
