import { diffArrays } from "diff";

/** Past this many changed lines, two texts count as wholly different. It bounds the time that a diff can take. */
const MOST_EDITS = 2000;

export type Run =
  { readonly same: readonly string[] } | { readonly removed: readonly string[]; readonly added: readonly string[] };

/** How many items all of `lists` share at their start, and then at their end. */
export function commonEnds(...lists: (readonly string[])[]): { head: number; tail: number } {
  const [first = []] = lists;
  const shortest = Math.min(...lists.map((list) => list.length));
  const agree = (index: number) => lists.every((list) => list.at(index) === first.at(index));
  let [head, tail] = [0, 0];
  while (head < shortest && agree(head)) head++;
  while (head + tail < shortest && agree(-1 - tail)) tail++;
  return { head, tail };
}

export const areComparable = (before: readonly string[], after: readonly string[]): boolean =>
  diffArrays([...before], [...after], { maxEditLength: MOST_EDITS }) !== undefined;

/** Alternating runs of shared and of changed items. It serves for words as well as for lines. */
export function diffRuns(before: readonly string[], after: readonly string[]): Run[] {
  const { head, tail } = commonEnds(before, after);
  const [old, fresh] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const isReplacement = old.length === 0 || fresh.length === 0;
  const parts = isReplacement ? undefined : diffArrays(old, fresh, { maxEditLength: MOST_EDITS });
  const runs: Run[] = [{ same: before.slice(0, head) }];
  if (!parts) runs.push({ removed: old, added: fresh });
  for (const { added, removed, value } of parts ?? []) {
    const last = runs.at(-1);
    if (added && last && "removed" in last) runs[runs.length - 1] = { removed: last.removed, added: value };
    else if (added || removed) runs.push({ removed: removed ? value : [], added: added ? value : [] });
    else runs.push({ same: value });
  }
  runs.push({ same: before.slice(before.length - tail) });
  return runs.filter((run) => ("same" in run ? run.same.length : run.removed.length + run.added.length) > 0);
}

export function changedLines(before: readonly string[], after: readonly string[]) {
  const changes = diffRuns(before, after).filter((run) => "removed" in run);
  return { removed: changes.flatMap((run) => run.removed), added: changes.flatMap((run) => run.added) };
}
