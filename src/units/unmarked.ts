import { isBlank, spliceLines, toLines, toPlainText } from "../io/documents/text.js";
import { findFences } from "./fences.js";
import { END_MARKER, scanMarkers, startMarker } from "./markers.js";
import { measureLikeness, toWordSet } from "./merge/alignment.js";

// Finds a region's text in a file that has lost its markers.

/** Two lines with this share of their words in common are one line, edited. Prose often shares less by chance. */
const SAME_LINE = 0.5;
/** How much of a text must be there for it to be recognised. */
const LEAST_SHARE = 0.5;
/** What a line that only one side has takes from a match, in which an equal line counts 1. */
const GAP = 0.15;
const MOST_PAIRS = 4_000_000;

/** The indexes of the first and the last line of a match. */
export interface Sighting {
  readonly first: number;
  readonly last: number;
  /** How many characters of the text it accounts for. */
  readonly size: number;
}

interface Match extends Sighting {
  readonly score: number;
}

const NO_MATCH: Match = { first: -1, last: -1, size: 0, score: 0 };

const toLine = (line: string, index: number) => ({ text: line.trim(), words: toWordSet(line), index });

const listLines = (lines: readonly string[]) => lines.map(toLine).filter(({ text }) => text !== "");

/** The stretch of `lines`, outside any region, that is most like `text`. It is a local alignment, by line. */
export function findUnmarked(lines: readonly string[], text: string): Sighting | undefined {
  const wanted = listLines(toLines(text));
  if (wanted.length * lines.length > MOST_PAIRS) return undefined;
  const { regions } = scanMarkers(lines);
  let best = NO_MATCH;
  let above: Match[] = [];
  for (const line of listLines(lines)) {
    const row: Match[] = [];
    const isTaken = regions.some(({ start, end }) => start <= line.index && line.index <= end);
    for (const [column, other] of isTaken ? [] : wanted.entries()) {
      const [up = NO_MATCH, left = NO_MATCH, before = NO_MATCH] = [above[column], row.at(-1), above[column - 1]];
      const skipping = up.score > left.score ? up : left;
      let match = skipping.score > GAP ? { ...skipping, score: skipping.score - GAP } : NO_MATCH;
      const likeness = line.text === other.text ? 1 : measureLikeness(line.words, other.words);
      if (likeness >= SAME_LINE && before.score + likeness > match.score) {
        const first = before === NO_MATCH ? line.index : before.first;
        const size = before.size + likeness * other.text.length;
        match = { first, last: line.index, size, score: before.score + likeness };
      }
      if (match.score > best.score) best = match;
      row.push(match);
    }
    above = row;
  }
  const whole = wanted.reduce((sum, line) => sum + line.text.length, 0);
  return best.size > whole * LEAST_SHARE ? best : undefined;
}

/** `saved` with markers around a sighting. Undefined where they would not be read as that region's. */
export function markRegion(saved: string, sighting: Sighting, key: string, label?: string): string | undefined {
  const lines = toLines(toPlainText(saved));
  const fences = findFences(lines).of;
  const first = fences[sighting.first]?.start ?? sighting.first;
  const last = fences[sighting.last] ? fences.lastIndexOf(fences[sighting.last]) : sighting.last;
  const isGap = (index: number) => isBlank(lines[index] ?? "");
  // Where only the markers' own lines went, the blank lines that stood inside them are still there.
  const hasPadding = (index: number, step: number) => lines[index] !== undefined && isGap(index) && isGap(index + step);

  const start = startMarker(key, label);
  const closed = hasPadding(last + 1, 1)
    ? spliceLines(saved, last + 2, 0, [END_MARKER])
    : spliceLines(saved, last + 1, 0, ["", END_MARKER, ...(isGap(last + 1) ? [] : [""])]);
  const marked = hasPadding(first - 1, -1)
    ? spliceLines(closed, first - 1, 0, [start])
    : spliceLines(closed, first, 0, [...(isGap(first - 1) ? [] : [""]), start, ""]);
  const { regions, broken } = scanMarkers(toLines(toPlainText(marked)));
  return broken.length === 0 && regions.some((region) => region.key === key) ? marked : undefined;
}
