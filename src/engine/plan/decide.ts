import type { Content, FoundContent } from "../../units/format.js";
import { areAlike } from "../state/fingerprints.js";

/** `merge` becomes `conflict` if the lines turn out to clash. */
export type Action = "none" | "create" | "remove" | "release" | "restore" | "update" | "keep" | "merge" | "conflict";

export interface Versions {
  readonly base: Content | "lost" | undefined;
  readonly ours: FoundContent | undefined;
  readonly theirs: Content | undefined;
  /** `keep` has recorded that the unit was deleted on purpose. */
  readonly deletionKept: boolean;
}

/** The table in docs/reference/update-rules.md: the first row that fits decides. `isSame` says what is only layout. */
export function decide({ base, ours, theirs, deletionKept }: Versions, isSame = areAlike): Action {
  const known = base === "lost" ? undefined : base;
  const unedited = ours && known && isSame(ours.text, known.text);

  if (ours?.conflictLine !== undefined) return "conflict";
  if (!ours && !theirs) return "none";
  // Trailing space is no drift, yet an untouched unit still takes a hard break that the library adds.
  if (ours && theirs && ours.text === known?.text) return ours.text === theirs.text ? "none" : "update";
  if (ours && theirs && isSame(ours.text, theirs.text)) return "none";
  if (!base && !ours) return "create";
  if (!base && !theirs) return "none";
  if (!theirs) return unedited ? "remove" : "release";
  if (!ours) return deletionKept ? "keep" : "restore";
  if (!known) return "conflict";
  if (unedited) return "update";
  return theirs.text === known.text ? "keep" : "merge";
}
