import { sha256 } from "../documents/text.js";
import { changedLines } from "../merge/line-diff.js";
import { looseLines } from "../merge/trailing-space.js";

export const KEPT_DELETION = "deleted";

const loose = (text: string) => looseLines(text).join("\n");

/** Whether two versions of a unit are the same as far as drift goes. */
export const alike = (a: string, b: string): boolean => a === b || loose(a) === loose(b);

export const baseHash = (text: string): string => sha256(loose(text));

export const editOf = (base: string, ours: string) => changedLines(looseLines(base), looseLines(ours));

/**
 * What the lock records for an accepted edit. It covers the lines that the edit adds and removes and not the result, so
 * it stays true when git merges in another branch's update.
 */
export function keptHash(base: string, ours: string | undefined): string | undefined {
  if (ours === undefined) return KEPT_DELETION;
  if (alike(base, ours)) return undefined;
  const { added, removed } = editOf(base, ours);
  return sha256(JSON.stringify([added.sort(), removed.sort()]));
}
