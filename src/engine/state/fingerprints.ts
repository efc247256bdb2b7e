import { sha256 } from "../../io/documents/text.js";
import { changedLines } from "../../units/merge/line-diff.js";
import { toLooseLines } from "../../units/merge/trailing-space.js";

export const KEPT_DELETION = "deleted";

/** Most texts have nothing to take off but their last line ending. */
const loose = (text: string) =>
  /^\s|[^\S\n]\n|\s\n$|[^\n]$/.test(text) ? toLooseLines(text).join("\n") : text.slice(0, -1);

/** Whether two versions of a unit are the same as far as drift goes. */
export const areAlike = (a: string, b: string): boolean => a === b || loose(a) === loose(b);

export const baseHash = (text: string): string => sha256(loose(text));

export const diffEdit = (base: string, ours: string) => changedLines(toLooseLines(base), toLooseLines(ours));

const toNumber = (hash: string | undefined) => (hash === undefined ? 0n : BigInt(hash.replace("sha256:", "0x")));

function toHash(sum: bigint): string | undefined {
  const value = BigInt.asUintN(256, sum);
  return value === 0n ? undefined : `sha256:${value.toString(16).padStart(64, "0")}`;
}

/**
 * What the lock records for an accepted edit: the sum of the hashes of the lines that it adds and removes. It says
 * nothing of the result, so it stays true when git merges in another branch's update.
 */
export function keptHash(base: string, ours: string | undefined): string | undefined {
  if (ours === undefined) return KEPT_DELETION;
  if (areAlike(base, ours)) return undefined;
  const { added, removed } = diffEdit(base, ours);
  const lines = [...added.map((line) => `+${line}`), ...removed.map((line) => `-${line}`)];
  return toHash(lines.reduce((sum, line) => sum + toNumber(sha256(line)), 0n));
}

/** What `keptHash` gives for two branches' edits together. Neither may be a deletion. */
export const keptTogether = (base?: string, ours?: string, theirs?: string): string | undefined =>
  toHash(toNumber(ours) + toNumber(theirs) - toNumber(base));
