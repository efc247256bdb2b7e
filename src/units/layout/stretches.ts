import { fromLines, toLines } from "../../io/documents/text.js";
import { diffRuns } from "../merge/line-diff.js";
import type { Sides } from "../merge/three-way.js";
import { scanBlocks } from "./blocks.js";

/** A block as one side wrote it. A side's gaps and texts add up to the whole side. */
export interface Piece {
  readonly wording: string;
  /** The blank lines above it. */
  readonly gap: string;
  readonly text: string;
  /** The same number for all the blocks of one outermost list, quotation or fence. */
  readonly group: number;
  /** The block of the base that has its wording, unless this side changed the words. */
  readonly origin?: Piece;
  /** Whether this side changed, added or removed the block above. */
  readonly isAfterChange?: boolean;
}

/** One block whose words nobody changed, or the blocks of changes that must be settled together. */
export interface Stretch {
  readonly pieces: Sides<readonly Piece[]>;
  readonly changedBy: { readonly ours: boolean; readonly theirs: boolean };
}

/** One side's replacement for the blocks of the base from `start` to before `end`. */
interface Change {
  readonly side: "ours" | "theirs";
  readonly start: number;
  readonly end: number;
  readonly added: readonly string[];
}

const IN_CONTAINER = /^[ :>\d-]/;
const IN_FENCE = /^(?:code |end$)/;

/** The last piece has no text, and holds the blank lines at the end. */
function toPieces(text: string): Piece[] {
  const lines = toLines(text);
  let done = 0;
  let group = 0;
  let wasContained = false;
  return [...scanBlocks(lines), { wording: "", start: lines.length, end: lines.length }].map((block) => {
    const { wording, start, end } = block;
    const gap = fromLines(lines.slice(done, start));
    done = end;
    if (!IN_FENCE.test(wording)) {
      const isContained = IN_CONTAINER.test(wording);
      if (!(isContained && wasContained)) group++;
      wasContained = isContained;
    }
    return { wording, gap, text: fromLines(lines.slice(start, end)), group };
  });
}

function compareWithBase(base: readonly Piece[], text: string, side: Change["side"]) {
  const pieces = toPieces(text);
  const changes: Change[] = [];
  let start = 0;
  let at = 0;
  const runs = diffRuns(
    base.map(({ wording }) => wording),
    pieces.map(({ wording }) => wording),
  );
  for (const run of runs) {
    if ("same" in run) {
      for (const [index, piece] of pieces.slice(at, at + run.same.length).entries())
        pieces[at++] = { ...piece, origin: base[start++], isAfterChange: index === 0 && changes.length > 0 };
    } else {
      changes.push({ side, start, end: start + run.removed.length, added: run.added });
      start += run.removed.length;
      at += run.added.length;
    }
  }
  return { pieces, changes };
}

/** As in a line merge, changes that touch go together, unless a blank line parts them. */
function groupChanges(changes: readonly Change[], base: readonly Piece[]) {
  const groups: { start: number; end: number; changes: Change[] }[] = [];
  for (const change of changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    const isApart = (earlier: Change) => {
      if (earlier.end < change.start) return true;
      if (earlier.end > change.start || base[change.start]?.gap === "") return false;
      // Both sides may add at one place, or add the same block to either side of the blank line.
      const added = new Set(earlier.added);
      return earlier.start < change.end && !change.added.some((wording) => added.has(wording));
    };
    if (!last || (last.end <= change.start && last.changes.every(isApart))) {
      groups.push({ start: change.start, end: change.end, changes: [change] });
    } else {
      last.changes.push(change);
      last.end = Math.max(last.end, change.end);
    }
  }
  return groups;
}

/** Cuts three versions of a document at the same places, by their wording. */
export function alignPieces(sides: Sides): Stretch[] {
  const base = toPieces(sides.base);
  const ours = compareWithBase(base, sides.ours, "ours");
  const theirs = compareWithBase(base, sides.theirs, "theirs");
  const all = { base, ours: ours.pieces, theirs: theirs.pieces };
  const next = { base: 0, ours: 0, theirs: 0 };
  const stretches: Stretch[] = [];

  function addStretch(length: number, changes: readonly Change[]): void {
    const listChanges = (side: keyof Sides) => changes.filter((change) => change.side === side);
    const take = (side: keyof Sides) => {
      const count = listChanges(side).reduce(
        (sum, { start, end, added }) => sum + added.length - (end - start),
        length,
      );
      return all[side].slice(next[side], (next[side] += count));
    };
    stretches.push({
      pieces: { base: take("base"), ours: take("ours"), theirs: take("theirs") },
      changedBy: { ours: listChanges("ours").length > 0, theirs: listChanges("theirs").length > 0 },
    });
  }
  for (const { start, end, changes } of groupChanges([...ours.changes, ...theirs.changes], base)) {
    while (next.base < start) addStretch(1, []);
    addStretch(end - start, changes);
  }
  while (next.base < base.length) addStretch(1, []);
  return stretches;
}
