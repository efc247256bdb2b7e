import { fromLines, toLines, withoutBlankEnds } from "../../io/documents/text.js";
import { diffRuns } from "./line-diff.js";
import { isConflict, mergeLines, type Hunk, type Sides } from "./three-way.js";

const trimmed = (lines: readonly string[]) => lines.map((line) => line.trimEnd());
const trailingSpace = (line: string) => line.slice(line.trimEnd().length);

/** The lines that count for drift: no trailing spaces, and no blank lines at the ends. */
export const looseLines = (text: string): string[] => withoutBlankEnds(trimmed(toLines(text)));

/** For each line of `after`, the line of `before` that it is, or that it rewrites one for one. */
function counterparts(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  let next = 0;
  return diffRuns(trimmed(before), trimmed(after)).flatMap((run) => {
    const [old, fresh] = "same" in run ? [run.same, run.same] : [run.removed, run.added];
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
  const withoutSpaceEdits = counterparts(base, ours).map((origin, index) => {
    const was = origin === undefined ? undefined : base[origin];
    const is = ours[index] ?? "";
    if (was === undefined || was === is || was.trimEnd() !== is.trimEnd()) return is;
    spaces.set(index, trailingSpace(is));
    return was;
  });
  const isOnlySpace = fromLines(looseLines(sides.ours)) === fromLines(looseLines(sides.base));
  if (spaces.size === 0 && !isOnlySpace) return exact;

  const hunks = mergeLines({ ...sides, ours: isOnlySpace ? sides.base : fromLines(withoutSpaceEdits) });
  const stretches = hunks.map((hunk) => toLines(isConflict(hunk) ? hunk.ours : hunk.text));
  const origins = counterparts(ours, stretches.flat());
  let position = 0;
  return hunks.map((hunk, index) => {
    const lines = (stretches[index] ?? []).map((line) => {
      const space = spaces.get(origins[position++] ?? -1);
      return space === undefined ? line : line.trimEnd() + space;
    });
    return isConflict(hunk) ? { ...hunk, ours: fromLines(lines) } : { text: fromLines(lines) };
  });
}
