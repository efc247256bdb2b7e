import { basePath } from "../../../engine/state/bases.js";
import { areAlike } from "../../../engine/state/fingerprints.js";
import { fromLines, isBlank, spliceLines, toLines, toPlainText } from "../../../io/documents/text.js";
import { groupBy } from "../../../io/documents/values.js";
import { MANAGED_FILE_BYTES, readIfPossible, type Tree } from "../../../io/tree/tree.js";
import { findConflictLine } from "../../../units/fences.js";
import { markdownFormat } from "../../../units/markdown.js";
import { scanMarkers, type Region } from "../../../units/markers.js";
import { cleanText } from "../../../units/merge/three-way.js";
import { getRealTexts, writes, type Diagnosis, type Problem } from "../examination.js";

interface Copy extends Region {
  readonly text: string;
}

/** Unlike the format's own reader, this one takes a file in which a region starts twice. */
function listCopies(saved: string): Copy[] {
  const lines = toLines(toPlainText(saved));
  const { regions, broken } = scanMarkers(lines);
  if (broken.some(({ kind }) => kind !== "duplicate") || findConflictLine(lines) !== undefined) return [];
  return regions.map((region) => ({
    ...region,
    text: markdownFormat.normalise(fromLines(lines.slice(region.start + 1, region.end))),
  }));
}

/** The text with the edits of all copies, if they merge. */
function mergeCopies([first, ...others]: readonly [Copy, ...Copy[]], bases: readonly Copy[]): string | undefined {
  let merged: string | undefined = first.text;
  for (const { key, label, text } of others) {
    if (merged === undefined || areAlike(merged, text)) continue;
    // A copy of another version would pass for an edit, and take the library's change back.
    const base = bases.find((each) => each.key === key && each.label === label && label === first.label);
    // Markers that were copied around other text do not make that text an edit.
    const isOfBase = (copy: string) =>
      toLines(copy).some((line) => !isBlank(line) && toLines(base?.text ?? "").includes(line));
    if (!base || !isOfBase(merged) || !isOfBase(text)) return undefined;
    merged = cleanText(markdownFormat.merge({ base: base.text, ours: merged, theirs: text }));
  }
  return merged === undefined || markdownFormat.flaw(merged) ? undefined : markdownFormat.normalise(merged);
}

/** Leaves each of `merged` in its first place alone. */
function withOneCopy(saved: string, copies: readonly Copy[], merged: ReadonlyMap<string, string>): string {
  const lines = toLines(toPlainText(saved));
  return copies.reduceRight((edited, copy) => {
    const { key, start, end } = copy;
    const text = merged.get(key);
    if (text === undefined) return edited;
    if (copy === copies.find((each) => each.key === key))
      return text === copy.text ? edited : spliceLines(edited, start + 1, end - start - 1, ["", ...toLines(text), ""]);
    const from = isBlank(lines[start - 1] ?? "") && isBlank(lines[end + 1] ?? "") ? start - 1 : start;
    return spliceLines(edited, from, end + 1 - from, []);
  }, saved);
}

async function readBases(tree: Tree, file: string): Promise<Copy[]> {
  const read = (isPersonal: boolean) => readIfPossible(tree, basePath(file, isPersonal), MANAGED_FILE_BYTES);
  return listCopies(String((await read(false)) ?? (await read(true)) ?? ""));
}

async function withMerge(problem: Problem, tree: Tree, saved: string): Promise<Problem> {
  const { file = "", line = 0 } = problem.finding;
  const copies = listCopies(saved);
  const bases = await readBases(tree, file);
  const merged = new Map<string, string>();
  for (const [key, alike] of groupBy(copies, (copy) => copy.key)) {
    const text = alike.length > 1 ? mergeCopies(alike, bases) : undefined;
    if (text !== undefined) merged.set(key, text);
  }
  if (!copies.some(({ key, start }) => start === line - 1 && merged.has(key))) return problem;
  const changes = writes(file, withOneCopy(saved, copies, merged));
  const repair = { name: "merge-copies", label: "merge the copies into the first", isSafe: true, changes };
  return { ...problem, repairs: [repair, ...problem.repairs] };
}

/** Adds a repair for each region that is there twice, as after two branches put it in different places. */
export const withDoubledRegions =
  (findBrokenMarkers: Diagnosis): Diagnosis =>
  async (examination) => {
    const texts = getRealTexts(examination);
    const problems = await findBrokenMarkers(examination);
    return Promise.all(
      problems.map((problem) => withMerge(problem, examination.tree, texts.get(problem.finding.file ?? "") ?? "")),
    );
  };
