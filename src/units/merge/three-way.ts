import diff3 from "diff3";
import { fromLines, toLines } from "../../io/documents/text.js";
import { areComparable, countCommonEnds, diffRuns } from "./line-diff.js";

/** Three versions of something: by default, of some plain text. */
export interface Sides<T = string> {
  readonly base: T;
  readonly ours: T;
  readonly theirs: T;
}

export const mapSides = <T, R>({ base, ours, theirs }: Sides<T>, change: (side: T) => R): Sides<R> => ({
  base: change(base),
  ours: change(ours),
  theirs: change(theirs),
});

/** Theirs where ours is unchanged, and else ours. */
export const pickChangedSide = <T>({ base, ours, theirs }: Sides<T>): T => (ours === base ? theirs : ours);

/** A stretch of a merge: text that merged, or a conflict. */
export type Hunk = { readonly text: string } | Sides;

export const isConflict = (hunk: Hunk): hunk is Sides => "base" in hunk;

/** diff3 is quadratic on unrelated texts. Trimming shared ends helps, but adds conflicts, so small inputs skip it. */
const LARGE_LINES = 5000;

function runDiff3({ base, ours, theirs }: Sides<string[]>): Hunk[] {
  return diff3(ours, base, theirs).map(({ ok = [], conflict }) =>
    conflict
      ? mapSides({ base: conflict.o, ours: conflict.a, theirs: conflict.b }, fromLines)
      : { text: fromLines(ok) },
  );
}

const isLarge = ({ base, ours, theirs }: Sides<string[]>) =>
  Math.max(base.length, ours.length, theirs.length) > LARGE_LINES;

function mergeLarge(sides: Sides<string[]>): Hunk[] {
  const { head, tail } = countCommonEnds(sides.base, sides.ours, sides.theirs);
  const middle = mapSides(sides, (lines) => lines.slice(head, lines.length - tail));
  const { base, ours, theirs } = middle;
  const isAffordable = !isLarge(middle) || (areComparable(base, ours) && areComparable(base, theirs));
  const hunks: Hunk[] = [
    { text: fromLines(sides.base.slice(0, head)) },
    ...(isAffordable ? runDiff3(middle) : [mapSides(middle, fromLines)]),
    { text: fromLines(sides.base.slice(sides.base.length - tail)) },
  ];
  return hunks.filter((hunk) => isConflict(hunk) || hunk.text !== "");
}

/** Line-level diff3: the only merge that is ever applied without a person's choice. */
export function mergeLines({ base, ours, theirs }: Sides): Hunk[] {
  if (ours === base) return [{ text: theirs }];
  if (theirs === base || theirs === ours) return [{ text: ours }];
  const lines = mapSides({ base, ours, theirs }, toLines);
  return isLarge(lines) ? mergeLarge(lines) : runDiff3(lines);
}

/** With no base, nothing says who changed what: every difference is a conflict. */
export function compareLines(ours: string, theirs: string): Hunk[] {
  return diffRuns(toLines(ours), toLines(theirs)).map((run) =>
    "same" in run
      ? { text: fromLines(run.same) }
      : { base: "", ours: fromLines(run.removed), theirs: fromLines(run.added) },
  );
}

/** The text of a merge, with `resolve` giving the text for each conflict in turn. */
export function joinHunks(hunks: readonly Hunk[], resolve: (conflict: Sides, index: number) => string): string {
  let index = 0;
  return hunks.map((hunk) => (isConflict(hunk) ? resolve(hunk, index++) : hunk.text)).join("");
}

/** The text of a merge that has no conflict. */
export const cleanText = (hunks: readonly Hunk[]): string | undefined =>
  hunks.some(isConflict) ? undefined : joinHunks(hunks, () => "");

const OURS = "<<<<<<< ours (anamnesis)";
const THEIRS = ">>>>>>> theirs (anamnesis)";

/** `=======` alone is left out: in Markdown it underlines a heading. */
export const isConflictMarker = (line: string): boolean => /^(?:<{7}|\|{7}|>{7})(?:\s|$)/.test(line);

/** Nobody quotes our own markers as an example, so they count inside a code fence too. */
export const isOurConflictMarker = (line: string): boolean => line.startsWith(OURS) || line.startsWith(THEIRS);

export const withConflictMarkers = (hunks: readonly Hunk[]): string =>
  joinHunks(hunks, ({ base, ours, theirs }) => `${OURS}\n${ours}||||||| base\n${base}=======\n${theirs}${THEIRS}\n`);

/** The hunks that conflict markers in plain `text` stand for, git's or ours. Undefined if the markers do not pair up. */
export function parseConflictMarkers(text: string): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  let parts = { text: "", ours: "", base: "", theirs: "" };
  let inside: keyof typeof parts = "text";
  for (const line of toLines(text)) {
    const marker = isConflictMarker(line) || (inside !== "text" && line.trimEnd() === "=======") ? line[0] : undefined;
    if (marker === undefined) parts[inside] += `${line}\n`;
    else if (marker === "<" && inside === "text") inside = "ours";
    else if (marker === "|" && inside === "ours") inside = "base";
    else if (marker === "=" && inside !== "theirs") inside = "theirs";
    else if (marker === ">" && inside === "theirs") {
      const { text: before, ...sides } = parts;
      hunks.push({ text: before }, sides);
      parts = { text: "", ours: "", base: "", theirs: "" };
      inside = "text";
    } else return undefined;
  }
  return inside === "text" ? [...hunks, { text: parts.text }] : undefined;
}
