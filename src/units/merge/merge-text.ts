import { detectLineEnding, getBom, toPlainText, withFinalNewline, withStyleFrom } from "../../io/documents/text.js";
import { suggestResolutions } from "./suggestions.js";
import {
  cleanText,
  compareLines,
  isConflict,
  mapSides,
  mergeLines,
  pickChangedSide,
  withConflictMarkers,
  type Hunk,
  type Sides,
} from "./three-way.js";

interface MergeResult {
  clean: boolean;
  hunks: (
    { text: string } | { base: string; ours: string; theirs: string; suggestions: { kind: string; text: string }[] }
  )[];
}

const toPlainSides = (saved: Sides): Sides => mapSides(saved, (text) => withFinalNewline(toPlainText(text)));

/**
 * Merges two edits of a text by line. The BOM, the line ending and the final newline never conflict: each is merged as
 * a property of the whole text.
 */
export function mergeText(input: Sides): MergeResult {
  const { base, ours, theirs } = input;
  if (ours === base) return { clean: true, hunks: [{ text: theirs }] };
  if (theirs === base || theirs === ours) return { clean: true, hunks: [{ text: ours }] };

  const mergeProperty = <T>(read: (text: string) => T): T => pickChangedSide(mapSides(input, read));
  const bom = mergeProperty(getBom);
  const lineEnding = mergeProperty(detectLineEnding);
  const endsMidLine = mergeProperty((text) => /[^\n]$/.test(toPlainText(text)));

  const hunks = mergeLines(toPlainSides(input)).map((hunk, index, all) => {
    const restyle = (text: string) =>
      (index === 0 ? bom : "") +
      (endsMidLine && index === all.length - 1 ? text.replace(/\n$/, "") : text).replaceAll("\n", lineEnding);
    if (!isConflict(hunk)) return { text: restyle(hunk.text) };
    const suggestions = suggestResolutions(hunk).map(({ kind, text }) => ({ kind, text: restyle(text) }));
    return { base: restyle(hunk.base), ours: restyle(hunk.ours), theirs: restyle(hunk.theirs), suggestions };
  });
  return { clean: hunks.every((hunk) => "text" in hunk), hunks };
}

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
