import fs from "node:fs";
import { join } from "node:path";
import { warning, type Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { count } from "../../findings/wording.js";
import type { RunFile } from "../../generated/run.js";
import { BACKUPS, JOURNALS } from "../../tree/layout.js";
import { HOST_BYTES } from "../../tree/limits.js";
import { resolvePath } from "../../tree/paths.js";
import { workTree, type WorkTree } from "../../tree/work-tree.js";
import { clearScratch, discardFolder, ensureIgnoredFolder, putFile } from "./disk.js";
import { hashOf, readCopy, readRun, runNames, type Run } from "./runs.js";

type Fate = "untouched" | "reverted" | "left";

/** Reverts a file only if it still holds what the run wrote. */
async function revert(tree: WorkTree, run: Run, file: RunFile): Promise<Fate> {
  const { path } = file;
  if ((await resolvePath(tree, path)) !== path || ((await tree.entry(path))?.kind ?? "file") !== "file") return "left";
  clearScratch(tree.root, path);
  const now = hashOf(await tree.read(path, HOST_BYTES));
  if (now !== file.after && now !== file.before) return "left";
  // For a file that was never created, this clears the folders that were made for it.
  if (now === file.after || now === undefined)
    putFile(tree.root, path, await readCopy(tree, run, file, "before"), file.mode);
  return now === file.before ? "untouched" : "reverted";
}

/** Takes back one journal and closes it. Its copies are kept if any file could not be reverted. */
export async function rollBack(root: string, name: string): Promise<Finding[]> {
  const tree = workTree(root);
  const run = await readRun(tree, JOURNALS, name);
  const folder = `${JOURNALS}/${name}`;
  const kept = `${BACKUPS}/${name}-interrupted`;
  const hint = `The files as they were before that run are in ${kept}.`;
  const findings: Finding[] = [];
  let reverted = 0;

  if (run instanceof Refusal) {
    findings.push(warning("recovery-incomplete", "An interrupted run left a journal that cannot be read.", { hint }));
  } else if (run) {
    for (const file of run.record.files.toReversed()) {
      const fate = await attempt(() => revert(tree, run, file));
      if (fate === "reverted") reverted++;
      else if (fate !== "untouched") {
        const message = "This file has changed since an interrupted run, so it is left as it is.";
        findings.push(warning("recovery-incomplete", message, { file: file.path, hint }));
      }
    }
  }

  if (findings.length === 0) discardFolder(root, folder);
  else {
    ensureIgnoredFolder(root, BACKUPS);
    fs.renameSync(join(root, folder), join(root, kept));
  }
  const summary = warning(
    "recovered",
    `An earlier run was interrupted. Its changes to ${count(reverted, "file")} were taken back.`,
  );
  return reverted > 0 ? [summary, ...findings] : findings;
}

export const interruptedRuns = (root: string): Promise<string[]> => runNames(workTree(root), JOURNALS);
