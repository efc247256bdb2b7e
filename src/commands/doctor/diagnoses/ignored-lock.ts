import { OWN_GITIGNORE } from "../../../engine/write/prepare-changes.js";
import { error } from "../../../findings/finding.js";
import { spliceLines, splitSavedLines, toLines, toPlainText } from "../../../io/documents/text.js";
import { filterIgnored, readIgnoreRules } from "../../../io/git/ignored.js";
import { BASES, DATA_DIR, LOCK } from "../../../io/tree/layout.js";
import type { FileChange } from "../../../io/tree/overlay.js";
import { isWithin, MANAGED_FILE_BYTES, type Tree } from "../../../io/tree/tree.js";
import type { Diagnosis } from "../examination.js";

/** In a .gitignore the last match wins, so the lines go at the end, unless they end it already. */
async function appendLines(tree: Tree, path: string, lines: readonly string[]): Promise<FileChange[]> {
  const saved = (await tree.read(path, MANAGED_FILE_BYTES))?.toString() ?? "";
  if (toPlainText(saved).endsWith(`${lines.join("\n")}\n`)) return [];
  return [{ path, bytes: Buffer.from(spliceLines(saved, splitSavedLines(saved).length, 0, lines)) }];
}

export const ignoredLock: Diagnosis = async ({ tree, found }) => {
  if (!found?.lock) return [];
  const [file] = await filterIgnored(tree, [LOCK, ...[...found.bases.keys()].filter((path) => isWithin(BASES, path))]);
  if (file === undefined) return [];
  // No rule inside an ignored folder counts, so that case takes a change to the user's own file.
  const isFolderIgnored = await (await readIgnoreRules(tree))(`${DATA_DIR}/`);
  const changes = async () => [
    ...(isFolderIgnored ? await appendLines(tree, ".gitignore", [`!/${DATA_DIR}/`]) : []),
    ...(await appendLines(tree, `${DATA_DIR}/.gitignore`, toLines(OWN_GITIGNORE))),
  ];
  const message = "git ignores this file, so teammates and CI have nothing to merge or check against.";
  const label = `stop ignoring ${isFolderIgnored ? `${DATA_DIR}/` : "the lock and the bases"}`;
  const repair = { name: "unignore", label, isSafe: !isFolderIgnored, changes };
  return [{ finding: error("lock-ignored", message, { file }), repairs: [repair] }];
};
