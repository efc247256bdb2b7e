import { diffArrays } from "diff";

/** Past this many changed lines, two texts count as wholly different, which bounds the time that a diff can take. */
const MOST_EDITS = 2000;

export type DiffRun =
  { readonly same: readonly string[] } | { readonly removed: readonly string[]; readonly added: readonly string[] };

/** How many items all of `lists` share at their start, and then at their end. */
export function countCommonEnds(...lists: (readonly string[])[]): { head: number; tail: number } {
  const [first = []] = lists;
  const shortest = Math.min(...lists.map((list) => list.length));
  const agree = (index: number) => lists.every((list) => list.at(index) === first.at(index));
  let head = 0;
  let tail = 0;
  while (head < shortest && agree(head)) head++;
  while (head + tail < shortest && agree(-1 - tail)) tail++;
  return { head, tail };
}

export const areComparable = (before: readonly string[], after: readonly string[]): boolean =>
  diffArrays([...before], [...after], { maxEditLength: MOST_EDITS }) !== undefined;

/** Above this many items, a diff first sets aside those that only one side has, which keeps a long rewrite quick. */
const FEW_ITEMS = 400;

/** The indexes, on both sides, of the items that a shortest diff leaves unchanged. */
function findMatches(before: readonly string[], after: readonly string[]): [number, number][] {
  const listCandidates = (items: readonly string[], other: readonly string[]) => {
    const shared = before.length + after.length > FEW_ITEMS ? new Set(other) : undefined;
    return items.flatMap((item, index) => (!shared || shared.has(item) ? [index] : []));
  };
  const old = listCandidates(before, after);
  const fresh = listCandidates(after, before);
  if (old.length === 0 || fresh.length === 0) return [];
  const parts = diffArrays(old, fresh, { maxEditLength: MOST_EDITS, comparator: (a, b) => before[a] === after[b] });
  const pairs: [number, number][] = [];
  let left = 0;
  let right = 0;
  for (const { added, removed, count } of parts ?? []) {
    if (added) right += count;
    else if (removed) left += count;
    else for (let step = 0; step < count; step++) pairs.push([old[left++] ?? 0, fresh[right++] ?? 0]);
  }
  return pairs;
}

/** Alternating runs of shared and of changed items, which may be words as well as lines. */
export function diffRuns(before: readonly string[], after: readonly string[]): DiffRun[] {
  const { head, tail } = countCommonEnds(before, after);
  const old = before.slice(head, before.length - tail);
  const fresh = after.slice(head, after.length - tail);
  const runs: DiffRun[] = [];
  let same = before.slice(0, head);
  let left = 0;
  let right = 0;
  function addChangeUpTo(oldEnd: number, freshEnd: number): void {
    if (oldEnd === left && freshEnd === right) return;
    if (same.length > 0) runs.push({ same });
    runs.push({ removed: old.slice(left, oldEnd), added: fresh.slice(right, freshEnd) });
    same = [];
  }
  for (const [oldAt, freshAt] of findMatches(old, fresh)) {
    addChangeUpTo(oldAt, freshAt);
    same.push(old[oldAt] ?? "");
    left = oldAt + 1;
    right = freshAt + 1;
  }
  addChangeUpTo(old.length, fresh.length);
  same = same.concat(before.slice(before.length - tail));
  return same.length > 0 ? [...runs, { same }] : runs;
}

export function changedLines(before: readonly string[], after: readonly string[]) {
  const changes = diffRuns(before, after).filter((run) => "removed" in run);
  return { removed: changes.flatMap((run) => run.removed), added: changes.flatMap((run) => run.added) };
}
