const MOST_PATTERNS = 200;

export const BRACES_RULE = `A glob may stand for ${MOST_PATTERNS} patterns at most, and may hold no {a..z} range.`;

/** `a.{b,c}` as `a.b` and `a.c`. Undefined if the glob breaks `BRACES_RULE`. */
export function expandBraces(glob: string): string[] | undefined {
  // Each group multiplies the results, so they are counted before they are made.
  const groups = glob.match(/\{[^{}]*/g) ?? [];
  const count = groups.reduce((total, group) => total * (group.includes("..") ? Infinity : group.split(",").length), 1);
  if (count > MOST_PATTERNS || groups.length > MOST_PATTERNS) return undefined;
  const found = Array.from(glob.matchAll(/\{([^{}]*)\}/g)).find(([, choices]) => choices?.includes(","));
  if (!found) return [glob];
  const start = glob.slice(0, found.index);
  const end = glob.slice(found.index + found[0].length);
  const patterns = new Set<string>();
  for (const choice of found[0].slice(1, -1).split(",")) {
    const more = expandBraces(start + choice + end);
    for (const pattern of more ?? []) patterns.add(pattern);
    if (!more || patterns.size > MOST_PATTERNS) return undefined;
  }
  return [...patterns];
}
