import { fromLines, toLines, withoutBlankEnds } from "../../io/documents/text.js";
import { diffRuns } from "./line-diff.js";
import { isConflict, mergeLines, type Hunk, type Sides } from "./three-way.js";

const trimEnds = (lines: readonly string[]) => lines.map((line) => line.trimEnd());
const getTrailingSpace = (line: string) => line.slice(line.trimEnd().length);

/** The lines that count for drift: no trailing spaces, and no blank lines at the ends. */
export const toLooseLines = (text: string): string[] => withoutBlankEnds(trimEnds(toLines(text)));

/** For each line of `after`, the line of `before` that it is, or that it rewrites one for one. */
function findCounterparts(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  let next = 0;
  return diffRuns(trimEnds(before), trimEnds(after)).flatMap((run) => {
    const { removed: old, added: fresh } = "same" in run ? { removed: run.same, added: run.same } : run;
    const first = next;
    next += old.length;
    return fresh.map((_line, index) => (old.length === fresh.length ? first + index : undefined));
  });
}

/**
 * A line merge in which a change to trailing space alone never conflicts and is never lost. Two spaces at the end of a
 * Markdown line are a hard break, so they are text, although they are not drift.
 */
export function mergeKeepingSpace(sides: Sides): Hunk[] {
  const exact = mergeLines(sides);
  if (!exact.some(isConflict)) return exact;

  const base = toLines(sides.base);
  const ours = toLines(sides.ours);
  const spaces = new Map<number, string>();
  const withoutSpaceEdits = findCounterparts(base, ours).map((origin, index) => {
    const was = origin === undefined ? undefined : base[origin];
    const is = ours[index] ?? "";
    if (was === undefined || was === is || was.trimEnd() !== is.trimEnd()) return is;
    spaces.set(index, getTrailingSpace(is));
    return was;
  });
  const isOnlySpace = fromLines(toLooseLines(sides.ours)) === fromLines(toLooseLines(sides.base));
  if (spaces.size === 0 && !isOnlySpace) return exact;

  const hunks = mergeLines({ ...sides, ours: isOnlySpace ? sides.base : fromLines(withoutSpaceEdits) });
  const stretches = hunks.map((hunk) => toLines(isConflict(hunk) ? hunk.ours : hunk.text));
  const origins = findCounterparts(ours, stretches.flat());
  let position = 0;
  return hunks.map((hunk, index) => {
    const lines = (stretches[index] ?? []).map((line) => {
      const space = spaces.get(origins[position++] ?? -1);
      return space === undefined ? line : line.trimEnd() + space;
    });
    return isConflict(hunk) ? { ...hunk, ours: fromLines(lines) } : { text: fromLines(lines) };
  });
}
