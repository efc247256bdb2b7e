import { detectLineEnding, getBom, splitSavedLines, toLines, toPlainText } from "../io/documents/text.js";
import { sameValue } from "../io/documents/values.js";
import type { Content } from "./format.js";
import { markdownFormat } from "./markdown.js";
import { listBrokenMarkers, scanMarkers } from "./markers.js";
import { mergeByLine, toConflict, type MergedFile } from "./merge/merge-text.js";
import { cleanText, mapSides, pickChangedSide, withConflictMarkers, type Sides } from "./merge/three-way.js";
import { mergeKeepingSpace, toLooseLines } from "./merge/trailing-space.js";

/** Stands for a whole region while the prose is merged. No text that anamnesis reads holds a NUL. */
const PLACEHOLDER = /\0(.*)\0/g;

interface Outline {
  /** The file with one line in the place of each region. */
  readonly text: string;
  /** Each region as saved, markers included, without its last line ending. */
  readonly regions: ReadonlyMap<string, string>;
}

function toOutline(saved: string, without: readonly string[]): Outline {
  const rest = markdownFormat.splice(saved, new Map(without.map((key) => [key, { kind: "remove" }])), []) ?? "";
  const lines = splitSavedLines(rest);
  const regions = new Map<string, string>();
  for (const { key, start, end } of scanMarkers(toLines(toPlainText(rest))).regions.toReversed()) {
    const whole = lines.slice(start, end + 1).join("");
    const region = whole.replace(/\r?\n?$/, "");
    regions.set(key, region);
    lines.splice(start, end + 1 - start, `\0${key}\0${whole.slice(region.length)}`);
  }
  return { text: getBom(rest) + lines.join(""), regions };
}

/** Undefined for a region that one side removed and the other left alone. */
function mergeRegion(found: Sides<Content | undefined>): (Content & MergedFile) | undefined {
  const { base, ours, theirs } = found;
  const sides = mapSides(found, (side) => side?.text ?? "");
  const remaining = ours ?? theirs;
  if (!remaining) return undefined;
  const isRemoved = base !== undefined && !(ours && theirs);
  if (isRemoved && sameValue(toLooseLines(remaining.text), toLooseLines(base.text))) return undefined;

  const label = pickChangedSide(mapSides(found, (side) => side?.label)) ?? remaining.label;
  const hunks = isRemoved ? [sides] : mergeKeepingSpace(sides);
  const text = cleanText(hunks);
  if (text !== undefined && !markdownFormat.flaw(text))
    return { text: markdownFormat.normalise(text), label, isClean: true };
  return { text: withConflictMarkers(text === undefined ? hunks : [sides]), label, isClean: false };
}

/** Merges a managed Markdown file or its base: each region on its own, and the user's prose by line. Refuses broken markers. */
export function mergeMarkdown(file: string, saved: Sides): MergedFile {
  const { base, ours, theirs } = mapSides(saved, (text) => markdownFormat.read(text, file));
  const keys = [...new Set([...ours.keys(), ...theirs.keys(), ...base.keys()])];
  const merged = new Map<string, Content & MergedFile>();
  for (const key of keys) {
    const region = mergeRegion({ base: base.get(key), ours: ours.get(key), theirs: theirs.get(key) });
    if (region) merged.set(key, region);
  }

  /** The prose, with the regions in their places, but for those that were removed or that `isSetAside`. */
  function mergeProse(isSetAside: (key: string) => boolean): MergedFile {
    const isRemoved = (key: string) => base.has(key) && !(ours.has(key) && theirs.has(key));
    const without = keys.filter((key) => isRemoved(key) || isSetAside(key));
    const outlines = mapSides(saved, (text) => toOutline(text, without));
    const sides = mapSides(outlines, ({ text }) => text);
    const byLine = mergeByLine(sides);
    const placed = Array.from(byLine.text.matchAll(PLACEHOLDER), ([, key]) => key);
    const prose = new Set(placed).size < placed.length ? toConflict(sides) : byLine;
    const restyleTheirs = (key: string) =>
      toPlainText(outlines.theirs.regions.get(key) ?? "").replaceAll("\n", detectLineEnding(prose.text));
    const fillIn = (_line: string, key: string) => outlines.ours.regions.get(key) ?? restyleTheirs(key);
    return { ...prose, text: prose.text.replace(PLACEHOLDER, fillIn) };
  }
  // A new region that is in the way of the other side's change is taken out, and goes after the user's text.
  let prose = mergeProse(() => false);
  if (!prose.isClean) prose = mergeProse((key) => !base.has(key) && !ours.has(key));
  if (!prose.isClean) prose = mergeProse((key) => !base.has(key));

  const edits = new Map([...merged].map(([key, content]) => [key, { kind: "write", content } as const]));
  const text = markdownFormat.splice(prose.text, edits, [...theirs.keys()]) ?? "";
  const isClean = prose.isClean && [...merged.values()].every((region) => region.isClean);
  // Two sound edits of the prose can still add up to a code fence that swallows a region.
  const breaksRegion =
    isClean && listBrokenMarkers(scanMarkers(toLines(toPlainText(text))), [...merged.keys()]).length > 0;
  return breaksRegion ? toConflict(saved) : { text, isClean };
}
