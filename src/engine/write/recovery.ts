import fs from "node:fs";
import { join } from "node:path";
import { attempt, Refusal, warning, type Finding } from "../../findings/finding.js";
import { pluralise } from "../../findings/wording.js";
import { BACKUPS, JOURNALS } from "../../io/tree/layout.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { MANAGED_FILE_BYTES, resolvePath } from "../../io/tree/tree.js";
import { workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { clearScratch, discardFolder, ensureIgnoredFolder, putFile } from "./disk.js";
import { isAnotherRunWriting } from "./run-lock.js";
import { hashBytes, listRunNames, readCopy, readRun } from "./runs.js";

/** What takes an interrupted run back. A file is reverted only if it still holds what the run wrote. */
export async function planReversal(tree: WorkTree, name: string) {
  const run = await readRun(tree, JOURNALS, name);
  const reversal = {
    changes: new Array<FileChange>(),
    untouched: new Array<FileChange>(),
    left: new Array<string>(),
    isUnreadable: run instanceof Refusal,
  };
  if (!run || run instanceof Refusal) return reversal;

  for (const file of run.record.files.toReversed()) {
    const { path, mode } = file;
    const setsMode = file.newMode !== undefined;
    const isOurs = await attempt(async () => {
      if ((await resolvePath(tree, path)) !== path || ((await tree.entry(path))?.kind ?? "file") !== "file")
        return false;
      const now = await tree.read(path, MANAGED_FILE_BYTES);
      if (hashBytes(now) === file.before && !(setsMode && file.before === file.after))
        reversal.untouched.push({ path, bytes: now });
      else if (hashBytes(now) === file.after)
        reversal.changes.push({ path, bytes: await readCopy(tree, run, file, "before"), mode, setsMode });
      else return false;
      return true;
    });
    if (isOurs !== true) reversal.left.push(path);
  }
  return reversal;
}

/** Takes back one journal and closes it. Its copies are kept if any file could not be reverted. */
export async function rollBack(root: string, name: string): Promise<Finding[]> {
  const tree = workTree(root);
  const { changes, untouched, left, isUnreadable } = await planReversal(tree, name);
  for (const path of [...changes, ...untouched].map((change) => change.path).concat(left)) {
    if ((await attempt(() => resolvePath(tree, path))) === path) clearScratch(root, path);
  }
  // Deleting a file that was never created clears the folders that were made for it.
  for (const change of [...changes, ...untouched.filter(({ bytes }) => !bytes)]) putFile(root, change);

  const folder = `${JOURNALS}/${name}`;
  const kept = `${BACKUPS}/${name}-interrupted`;
  const hint = `The files as they were before that run are in ${kept}.`;
  const findings = [
    ...(isUnreadable
      ? [warning("recovery-incomplete", "An interrupted run left a journal that cannot be read.", { hint })]
      : []),
    ...left.map((file) =>
      warning("recovery-incomplete", "This file has changed since an interrupted run, so it is left as it is.", {
        file,
        hint,
      }),
    ),
  ];
  if (findings.length === 0) discardFolder(root, folder);
  else {
    ensureIgnoredFolder(root, BACKUPS);
    fs.renameSync(join(root, folder), join(root, kept));
  }
  const summary = warning(
    "recovered",
    `An earlier run was interrupted. Its changes to ${pluralise(changes.length, "file")} were taken back.`,
  );
  return changes.length > 0 ? [summary, ...findings] : findings;
}

export const listInterruptedRuns = (root: string): Promise<string[]> => listRunNames(workTree(root), JOURNALS);

export async function reportInterruption(root: string): Promise<Finding[]> {
  if ((await listInterruptedRuns(root)).length === 0 || isAnotherRunWriting(root)) return [];
  const hint = "The next command that writes takes its changes back first.";
  return [warning("interrupted", "A run was interrupted, so some files may be half way through an update.", { hint })];
}
