import { withStyleFrom } from "../../io/documents/text.js";
import { withConflictMarkers } from "./conflict-markers.js";
import { mergeText, toPlainSides } from "./merge-text.js";
import { cleanText, compareLines, mergeLines, type Hunk, type Sides } from "./three-way.js";

/** A file as a merge of branches leaves it. Unless it is clean, it holds conflict markers. */
export interface MergedFile {
  readonly text: string;
  readonly isClean: boolean;
}

const markConflicts = (hunks: readonly Hunk[], model: string): MergedFile => ({
  text: withStyleFrom(model, withConflictMarkers(hunks)),
  isClean: false,
});

export function mergeByLine(saved: Sides): MergedFile {
  const text = cleanText(mergeText(saved).hunks);
  return text === undefined ? markConflicts(mergeLines(toPlainSides(saved)), saved.ours) : { text, isClean: true };
}

/** For sides that clash in meaning. Their lines may merge all the same, and then every difference is marked. */
export function toConflict(saved: Sides): MergedFile {
  const byLine = mergeByLine(saved);
  const { ours, theirs } = toPlainSides(saved);
  return byLine.isClean ? markConflicts(compareLines(ours, theirs), saved.ours) : byLine;
}
