import { fromLines, isBlank, toLines } from "../../io/documents/text.js";
import { align } from "./alignment.js";
import { countCommonEnds } from "./line-diff.js";
import type { Sides } from "./three-way.js";
import { mergeWords, opposite, withoutLayout, type Side } from "./word-merge.js";

/** Both sides' changes to a hunk in one text, and what it took to get there. */
export interface Combination {
  readonly text: string;
  /** Both sides inserted lines at one place. */
  readonly stacked: boolean;
  /** Both sides changed one line, in different words. */
  readonly byWord: boolean;
  /** Both sides changed the same words, or one deleted what the other edited, and the first side won. */
  readonly clashed: boolean;
}

const NUMBERED = /^(\s*)(\d+)([.)]\s)/;

/** Makes the items of an ordered list count up again, unless its writers give every item the same number. */
export function renumber(lines: readonly string[], sides: readonly (readonly string[])[]): string[] {
  const repeatsNumber = (side: readonly string[]) =>
    side.flatMap((line) => NUMBERED.exec(line)?.[0] ?? []).some((start, index, all) => start === all[index - 1]);
  if (sides.some(repeatsNumber)) return [...lines];
  const last = new Map<number, number>();
  return lines.map((line) => {
    const indent = line.search(/\S/);
    const [, , number] = NUMBERED.exec(line) ?? [];
    // Text ends the lists that are indented as far as it is, and an item ends those inside the item before it.
    for (const level of last.keys())
      if (indent >= 0 && level >= indent + (number === undefined ? 0 : 1)) last.delete(level);
    if (number === undefined) return line;
    const next = (last.get(indent) ?? Number(number) - 1) + 1;
    last.set(indent, next);
    return line.replace(NUMBERED, `$1${next}$3`);
  });
}

const hasAll = (outer: readonly string[], inner: readonly string[]) =>
  inner.every((line) => isBlank(line) || outer.includes(line));

/** One block after the other. Lines that both start or end with appear once, unless a code fence makes them needed. */
export function stack(one: readonly string[], other: readonly string[]): string[] {
  if (hasAll(one, other) && one.length >= other.length) return [...one];
  if (hasAll(other, one)) return [...other];
  const hasFence = [...one, ...other].some((line) => /^\s*(?:```|~~~)/.test(line));
  const { head, tail } = hasFence ? { head: 0, tail: 0 } : countCommonEnds(one, other);
  const first = one.slice(0, one.length - tail);
  const second = other.slice(head);
  const [opening = ""] = second;
  const isParagraph = !/^\s*(?:[-*+|]|\d+[.)])/.test(opening) && (one[0] === "" || one.at(-1) === "");
  const needsGap = !isBlank(first.at(-1) ?? "") && !isBlank(opening) && (isParagraph || /^#+ /.test(opening));
  return [...first, ...(needsGap ? [""] : []), ...second];
}

/** Two versions of one line, of which the first wins a clash. Undefined is a deletion. */
function mergeLine(
  was: string,
  one: string | undefined,
  other: string | undefined,
): { line?: string; how?: "byWord" | "clashed" } {
  if (one === was || other === was || one === other) return { line: one === was ? other : one };
  const words =
    one === undefined || other === undefined ? undefined : mergeWords({ base: was, ours: one, theirs: other }, "ours");
  if (words && !words.clashed) return { line: words.text, how: "byWord" };
  // A change of layout alone gives way.
  const changesOnlyLayout = (line?: string) => line !== undefined && withoutLayout(line) === withoutLayout(was);
  if (changesOnlyLayout(one)) return { line: other };
  if (changesOnlyLayout(other)) return { line: one };
  return { line: words?.text ?? one, how: "clashed" };
}

/** Lines up both sides with the base, and takes each change. `first` goes first, and wins a clash. */
export function combine(sides: Sides, first: Side): Combination {
  const base = toLines(sides.base);
  const mine = toLines(sides[first]);
  const others = toLines(sides[opposite(first)]);
  const one = align(base, mine);
  const other = align(base, others);
  const flags = { stacked: false, byWord: false, clashed: false };
  const lines: string[] = [];

  for (let index = 0; index <= base.length; index++) {
    const a = one.gaps[index] ?? [];
    const b = other.gaps[index] ?? [];
    const inserted = stack(a, b);
    flags.stacked ||= inserted.length > Math.max(a.length, b.length);
    lines.push(...inserted);

    const was = base[index];
    if (was === undefined) break;
    const { line, how } = mergeLine(was, one.lines[index], other.lines[index]);
    if (how) flags[how] = true;
    if (line !== undefined) lines.push(line);
  }
  return { text: fromLines(renumber(lines, [mine, others])), ...flags };
}
