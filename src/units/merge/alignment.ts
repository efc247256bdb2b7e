import { diffRuns } from "./line-diff.js";
import { splitWords } from "./word-merge.js";

/** What one side did to a base: each line's fate, and what it put in each gap. */
interface Alignment {
  /** For each base line, its text on this side; undefined if it was deleted. */
  readonly lines: (string | undefined)[];
  /** The lines inserted before each base line, and after the last. */
  readonly gaps: string[][];
}

/** Two lines with at least this share of their words in common are one line, edited. */
const SAME_LINE = 0.3;
const MOST_PAIRS = 40_000;

export const toWordSet = (line: string): Set<string> =>
  new Set(splitWords(line).filter((word) => /[\p{L}\p{N}]/u.test(word)));

export function measureLikeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  // A line that only grew, or only shrank, is still that line.
  return shared === 0 ? 0 : (shared / Math.min(a.size, b.size) + shared / Math.max(a.size, b.size)) / 2;
}

/** Pairs the lines that are most alike, in order: the best pair first, then those before it and those after it. */
function pairUp(removed: readonly string[], added: readonly string[]): [number, number][] {
  if (removed.length * added.length > MOST_PAIRS) return [];
  const fresh = added.map(toWordSet);
  const candidates = removed
    .map(toWordSet)
    .flatMap((old, from) => fresh.map((each, to) => ({ from, to, score: measureLikeness(old, each) })))
    .filter(({ score }) => score >= SAME_LINE)
    .sort((a, b) => b.score - a.score);
  const pairs: [number, number][] = [];
  for (const { from, to } of candidates) {
    if (pairs.every(([a, b]) => (a - from) * (b - to) > 0)) pairs.push([from, to]);
  }
  return pairs.sort(([a], [b]) => a - b);
}

export function align(base: readonly string[], side: readonly string[]): Alignment {
  const lines: (string | undefined)[] = [];
  const gaps: string[][] = [[]];
  const advance = (line: string | undefined) => {
    lines.push(line);
    gaps.push([]);
  };
  for (const run of diffRuns(base, side)) {
    if ("same" in run) {
      run.same.forEach(advance);
      continue;
    }
    const { removed, added } = run;
    let from = 0;
    let to = 0;
    for (const [nextFrom, nextTo] of [...pairUp(removed, added), [removed.length, added.length] as const]) {
      const old = removed.slice(from, nextFrom);
      const fresh = added.slice(to, nextTo);
      // Between two pairs, as many new lines as old ones are rewrites of them.
      if (old.length === fresh.length) fresh.forEach(advance);
      else {
        old.forEach(() => advance(undefined));
        gaps.at(-1)?.push(...fresh);
      }
      if (nextFrom < removed.length) advance(added[nextTo]);
      from = nextFrom + 1;
      to = nextTo + 1;
    }
  }
  return { lines, gaps };
}

/** Whether some line of one text is an edited form of a line of the other. */
export const haveSimilarLine = (a: readonly string[], b: readonly string[]): boolean => pairUp(a, b).length > 0;
