/** One way to pair an old thing with a new one. */
export interface Candidate<Item> {
  readonly from: Item;
  readonly to: Item;
  /** Higher is better, and an earlier rank outweighs all later ones. */
  readonly ranks: readonly number[];
}

/** Takes the best candidates first, and each old and each new thing once. */
export function pairOff<Item>(candidates: readonly Candidate<Item>[]): Candidate<Item>[] {
  const compareRanks = (a: Candidate<Item>, b: Candidate<Item>) =>
    b.ranks.map((rank, index) => rank - (a.ranks[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
  const [left, taken] = [new Set<Item>(), new Set<Item>()];
  return candidates.toSorted(compareRanks).filter(({ from, to }) => {
    if (left.has(from) || taken.has(to)) return false;
    left.add(from);
    taken.add(to);
    return true;
  });
}

/** How many characters two paths share at their starts and their ends. */
export function measureLikeness(a: string, b: string): number {
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < a.length - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end;
}
