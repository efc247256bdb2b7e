import { toLines } from "../../io/documents/text.js";
import { mapSides, type Sides } from "./three-way.js";

/** A line that a clean merge probably got wrong, in the same way that git would. */
export interface Doubt {
  /** `doubled`: both sides added it, in different places. `revived`: one side deleted it and the other moved it. */
  readonly kind: "doubled" | "revived";
  readonly line: string;
}

function countLines(text: string): (line: string) => number {
  const counts = new Map<string, number>();
  for (const line of toLines(text)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}

export function findDoubts(merged: string, sides: Sides): Doubt[] {
  const { base, ours, theirs } = mapSides(sides, countLines);
  const result = countLines(merged);
  const worded = [...new Set(toLines(merged))].filter(
    (line) => /[\p{L}\p{N}]/u.test(line) && !/^\s*(?:```|~~~)/.test(line),
  );
  return worded.flatMap((line): Doubt[] => {
    const fewer = Math.min(ours(line), theirs(line));
    const more = Math.max(ours(line), theirs(line));
    if (fewer > base(line) && result(line) > more) return [{ kind: "doubled", line }];
    return fewer < base(line) && more === base(line) && result(line) > fewer ? [{ kind: "revived", line }] : [];
  });
}
