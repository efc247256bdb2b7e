import { refuse } from "../../findings/finding.js";
import { withStyleFrom } from "../../io/documents/text.js";
import { isRecord, sameValue } from "../../io/documents/values.js";
import { LOCK } from "../../io/tree/layout.js";
import type { MergedFile } from "../../units/merge/merge-text.js";
import { compareLines, mapSides, withConflictMarkers, type Sides } from "../../units/merge/three-way.js";
import { mergeValues, type ValueRules } from "../../units/merge/values.js";
import { KEPT_DELETION, keptTogether } from "../state/fingerprints.js";
import { formatLock, parseLock, type LockDocument } from "../state/lock-file.js";

const isEditHash = (value: unknown): value is string | undefined =>
  value === undefined || (typeof value === "string" && value !== KEPT_DELETION);

export const parseLockText = (text: string): LockDocument => parseLock(LOCK, Buffer.from(text)).value;

/** Enough to be written out. Reading that back tells whether all of it is a lock. */
const isLockShaped = (value: unknown): value is LockDocument =>
  isRecord(value) && [value.scopes, value.units, value.created].every(isRecord);

/** Merges locks by key. Where both sides changed one value, `clash` chooses. */
export function mergeLockValues(
  locks: Sides<LockDocument | undefined>,
  clash: (sides: Sides<unknown>) => unknown,
): LockDocument {
  const rules: ValueRules = {
    // Only parameters can be lists, and each is one value.
    identity: () => undefined,
    chooseOnClash(sides, path) {
      const { base, ours, theirs } = sides;
      const [section, , field] = path;
      if (section === "scopes" && path.length === 4 && path[3] === "renderer")
        return Math.max(Number(ours), Number(theirs));
      if (path.length === (section === "scopes" ? 2 : 1) && (section === "scopes" || section === "libraries"))
        return mergeValues(
          mapSides(sides, (scope) => scope ?? {}),
          rules,
          path,
        );
      if (section === "units" && field === "kept" && isEditHash(base) && isEditHash(ours) && isEditHash(theirs))
        return keptTogether(base, ours, theirs);
      return clash(sides);
    },
  };
  const merged = mergeValues(locks, rules);
  if (!isLockShaped(merged))
    return refuse("lock-inconsistent", "The two locks do not merge into a lock.", { file: LOCK });
  // A scope is left out of the lock once its last fragment is, and likewise the libraries.
  const scopes = Object.entries(merged.scopes).filter(([, fragments]) => !sameValue(fragments, {}));
  const libraries = sameValue(merged.libraries, {}) ? undefined : merged.libraries;
  return parseLockText(formatLock({ ...merged, libraries, scopes: Object.fromEntries(scopes) }));
}

/** Refuses if a side is no lock. */
export function mergeLock(saved: Sides): MergedFile {
  const locks = mapSides(saved, (text) => (text === "" ? undefined : parseLockText(text)));
  const ours = formatLock(mergeLockValues(locks, (sides) => sides.ours));
  const theirs = formatLock(mergeLockValues(locks, (sides) => sides.theirs));
  const text = withConflictMarkers(compareLines(ours, theirs));
  return { text: withStyleFrom(saved.ours, text), isClean: ours === theirs };
}
