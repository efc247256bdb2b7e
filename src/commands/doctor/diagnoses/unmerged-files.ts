import { mergeFile } from "../../../engine/branches/merge-file.js";
import { isProjectFile, readUnmergedFiles, reportUnstaged } from "../../../engine/branches/unmerged.js";
import { error, unlessRefused } from "../../../findings/finding.js";
import { toLines, toPlainText, withStyleFrom } from "../../../io/documents/text.js";
import { MANAGED_FILE_BYTES } from "../../../io/tree/tree.js";
import type { WorkTree } from "../../../io/tree/work-tree.js";
import { scanMarkers } from "../../../units/markers.js";
import { isConflictMarker, mapSides, type Sides } from "../../../units/merge/three-way.js";
import { withoutRepair, writes, type Diagnosis, type Problem } from "../examination.js";

const toLineSet = (bytes: Buffer) => new Set(toLines(toPlainText(bytes.toString())));

/** Whether a conflicted file shows no work since: it has every line that git would have put in, and no other. */
function isAsGitLeftIt(current: Buffer, stages: Sides<Buffer>): boolean {
  const lines = toLineSet(current);
  const { base, ours, theirs } = mapSides(stages, toLineSet);
  const isOfASide = (line: string) => [base, ours, theirs].some((side) => side.has(line));
  const survives = (line: string) => !base.has(line) || (ours.has(line) && theirs.has(line));
  return (
    [...lines].every((line) => isOfASide(line) || isConflictMarker(line) || line === "=======") &&
    [...ours, ...theirs].filter(survives).every((line) => lines.has(line))
  );
}

/** Our own files, and those with regions, that git could not merge. */
async function readOurUnmerged(tree: WorkTree) {
  const unmerged = await unlessRefused(() =>
    readUnmergedFiles(tree.root, (path) => isProjectFile(path) || /\.md$/i.test(path)),
  );
  const files = [];
  for (const [file, stages] of unmerged ?? []) {
    const current = await unlessRefused(() => tree.read(file, MANAGED_FILE_BYTES));
    const hasRegions = [stages.ours, stages.theirs].some((side) => side.includes("anamnesis:region"));
    if (!current || !(hasRegions || isProjectFile(file))) continue;
    const line = toLines(toPlainText(current.toString())).findIndex(isConflictMarker) + 1;
    files.push({ file, stages, current, line });
  }
  return files;
}

/** Offers the merge that the driver would have made. */
export const conflictedFiles: Diagnosis = async ({ tree }) => {
  const problems: Problem[] = [];
  for (const { file, stages, current, line } of await readOurUnmerged(tree)) {
    const merged = line > 0 && (await unlessRefused(() => mergeFile(file, stages)));
    if (!merged) continue;
    const isBroken = (text: string) => scanMarkers(toLines(toPlainText(text))).broken.length > 0;
    // A merge that leaves conflicts is still a gain where git's own run across the regions' markers.
    if (!merged.isClean && (isProjectFile(file) || !isBroken(current.toString()) || isBroken(merged.text))) continue;

    const isSafe = isAsGitLeftIt(current, stages);
    const what = merged.isClean ? "merge the two branches" : "merge all but the real conflicts";
    const label = isSafe ? what : `${what}, dropping your changes since`;
    const changes = writes(file, withStyleFrom(current.toString(), toPlainText(merged.text)));
    problems.push({
      finding: error("conflict-markers", "git could not merge this file by line.", { file, line }),
      repairs: [{ name: "merge", label, isSafe, changes }],
    });
  }
  return problems;
};

export const unstagedMerges: Diagnosis = async ({ tree }) => {
  const resolved = (await readOurUnmerged(tree))
    .filter(({ line, stages }) => line === 0 && stages.ours.length > 0 && stages.theirs.length > 0)
    .map(({ file }) => file);
  return reportUnstaged(tree.root, resolved).map(withoutRepair);
};
