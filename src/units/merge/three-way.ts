import diff3 from "diff3";
import { fromLines, toLines } from "../../io/documents/text.js";
import { areComparable, commonEnds, diffRuns } from "./line-diff.js";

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
export const changedSide = <T>({ base, ours, theirs }: Sides<T>): T => (ours === base ? theirs : ours);

/** A stretch of a merge: text that merged, or a conflict. */
export type Hunk = { readonly text: string } | Sides;

export const isConflict = (hunk: Hunk): hunk is Sides => "base" in hunk;

/** diff3 is quadratic on unrelated texts. Trimming shared ends helps, but adds conflicts, so small inputs skip it. */
const LARGE_LINES = 5000;

function merge(base: string[], ours: string[], theirs: string[]): Hunk[] {
  return diff3(ours, base, theirs).map(({ ok = [], conflict }) =>
    conflict
      ? { base: fromLines(conflict.o), ours: fromLines(conflict.a), theirs: fromLines(conflict.b) }
      : { text: fromLines(ok) },
  );
}

function mergeLarge(...sides: [string[], string[], string[]]): Hunk[] {
  const { head, tail } = commonEnds(...sides);
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail);
  const base = middle(sides[0]);
  const ours = middle(sides[1]);
  const theirs = middle(sides[2]);
  const isSmall = Math.max(base.length, ours.length, theirs.length) <= LARGE_LINES;
  const hunks: Hunk[] = [
    { text: fromLines(sides[0].slice(0, head)) },
    ...(isSmall || (areComparable(base, ours) && areComparable(base, theirs))
      ? merge(base, ours, theirs)
      : [{ base: fromLines(base), ours: fromLines(ours), theirs: fromLines(theirs) }]),
    { text: fromLines(sides[0].slice(sides[0].length - tail)) },
  ];
  return hunks.filter((hunk) => isConflict(hunk) || hunk.text !== "");
}

/** Line-level diff3: the only merge that is ever applied without a person's choice. */
export function mergeLines({ base, ours, theirs }: Sides): Hunk[] {
  if (ours === base) return [{ text: theirs }];
  if (theirs === base || theirs === ours) return [{ text: ours }];
  const sides: [string[], string[], string[]] = [toLines(base), toLines(ours), toLines(theirs)];
  return sides.some((lines) => lines.length > LARGE_LINES) ? mergeLarge(...sides) : merge(...sides);
}

/** With no base, nothing says who changed what: every difference is a conflict. */
export function compareLines(ours: string, theirs: string): Hunk[] {
  return diffRuns(toLines(ours), toLines(theirs)).map((run) =>
    "same" in run
      ? { text: fromLines(run.same) }
      : { base: "", ours: fromLines(run.removed), theirs: fromLines(run.added) },
  );
}

/** The text of a merge, with `settle` giving the text for each conflict in turn. */
export function joinHunks(hunks: readonly Hunk[], settle: (conflict: Sides, index: number) => string): string {
  let index = 0;
  return hunks.map((hunk) => (isConflict(hunk) ? settle(hunk, index++) : hunk.text)).join("");
}

/** The text of a merge that has no conflict. */
export const cleanText = (hunks: readonly Hunk[]): string | undefined =>
  hunks.some(isConflict) ? undefined : joinHunks(hunks, () => "");
