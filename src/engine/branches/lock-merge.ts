import { readDocument } from "../../io/documents/pipeline.js";
import { withStyleFrom } from "../../io/documents/text.js";
import { canonicalJson, isRecord, sameValue } from "../../io/documents/values.js";
import type { LockDocument } from "../../io/generated/lock.js";
import { LOCK } from "../../io/tree/layout.js";
import type { MergedFile } from "../../units/merge/merge-text.js";
import { compareLines, mapSides, withConflictMarkers, type Sides } from "../../units/merge/three-way.js";
import { mergeValues, type ValueRules } from "../../units/merge/values.js";
import { KEPT_DELETION, keptTogether } from "../state/fingerprints.js";
import { LOCK_FORMAT } from "../state/lock.js";

const isKeptEdit = (value: unknown): value is string | undefined =>
  value === undefined || (typeof value === "string" && value !== KEPT_DELETION);

/** Merges locks by key. Where both sides changed one value, `clash` chooses. */
export function mergeLockValues(
  locks: Sides<LockDocument | undefined>,
  clash: (sides: Sides<unknown>) => unknown,
): unknown {
  const rules: ValueRules = {
    // Only parameters can be lists, and each is one value.
    identity: () => undefined,
    chooseOnClash(sides, path) {
      const { base, ours, theirs } = sides;
      const [section, , field] = path;
      if (section === "rendererVersion") return Math.max(Number(ours), Number(theirs));
      if (path.length === (section === "scopes" ? 2 : 1) && (section === "scopes" || section === "libraries"))
        return mergeValues(
          mapSides(sides, (scope) => scope ?? {}),
          rules,
          path,
        );
      if (section === "units" && field === "kept" && isKeptEdit(base) && isKeptEdit(ours) && isKeptEdit(theirs))
        return keptTogether(base, ours, theirs);
      return clash(sides);
    },
  };
  const merged = mergeValues(locks, rules);
  if (!isRecord(merged) || !isRecord(merged.scopes)) return merged;
  // A scope is left out of the lock once its last fragment is, and likewise the libraries.
  const scopes = Object.entries(merged.scopes).filter(([, fragments]) => !sameValue(fragments, {}));
  const libraries = sameValue(merged.libraries, {}) ? undefined : merged.libraries;
  return { ...merged, libraries, scopes: Object.fromEntries(scopes) };
}

export const parseLock = (text: string): LockDocument => readDocument(LOCK_FORMAT, LOCK, Buffer.from(text)).value;

/** Refuses if a side is no lock. */
export function mergeLock(saved: Sides): MergedFile {
  const locks = mapSides(saved, (text) => (text === "" ? undefined : parseLock(text)));
  const ours = canonicalJson(mergeLockValues(locks, (sides) => sides.ours));
  const theirs = canonicalJson(mergeLockValues(locks, (sides) => sides.theirs));
  const text = withConflictMarkers(compareLines(ours, theirs));
  return { text: withStyleFrom(saved.ours, text), isClean: ours === theirs };
}
