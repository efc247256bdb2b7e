import { basePath } from "../../../engine/state/bases.js";
import { isBlank, spliceLines, toLines, toPlainText } from "../../../io/documents/text.js";
import type { Tree } from "../../../io/tree/tree.js";
import { findConflictLine, findFences, formatClosingFence } from "../../../units/fences.js";
import type { Content } from "../../../units/format.js";
import { readUnitsAt } from "../../../units/managed-file.js";
import {
  END_MARKER,
  isEndMarker,
  listBrokenMarkers,
  scanMarkers,
  startMarker,
  toMarkerFindings,
  type BrokenMarker,
} from "../../../units/markers.js";
import { align } from "../../../units/merge/alignment.js";
import { getRealTexts, writes, type Diagnosis, type Problem, type Repair } from "../examination.js";

interface Site {
  readonly path: string;
  readonly saved: string;
  readonly lines: readonly string[];
  readonly bases: ReadonlyMap<string, Content>;
}

const isMarkerLike = (line: string) => /^\s*<?!?-*\s*\/?anamnesis:region\b[^`]*$/.test(line);

const splices = ({ path, saved }: Site, at: number, removed: number, added: string[]) =>
  writes(path, spliceLines(saved, at, removed, added));

const mendMarker = (site: Site, at: number, marker: string): Repair => ({
  name: "place-marker",
  label: `mend the marker on line ${at + 1}`,
  changes: splices(site, at, 1, [marker]),
});

/** The indexes of the lines in `stretch` that come from `base`, edited or not. */
function findLinesFrom(base: Content | undefined, stretch: readonly string[]): number[] {
  const original = toLines(base?.text ?? "");
  const { lines, gaps } = align(original, stretch);
  let position = 0;
  return lines.flatMap((line, index) => {
    position += gaps[index]?.length ?? 0;
    if (line === undefined) return [];
    position++;
    return isBlank(line) || isBlank(original[index] ?? "") ? [] : [position - 1];
  });
}

function placeEnd(site: Site, { index, key = "" }: BrokenMarker): Repair[] {
  const { lines, bases } = site;
  const fences = findFences(lines).of;
  const next = lines.findIndex((line, at) => at > index && !fences[at] && isMarkerLike(line));
  if (lines[next]?.includes("/anamnesis:region")) return [mendMarker(site, next, END_MARKER)];

  const stretch = lines.slice(index + 1, next < 0 ? undefined : next);
  const byBase = findLinesFrom(bases.get(key), stretch).at(-1);
  const furthest = stretch.findLastIndex((line) => !isBlank(line));
  const after = (offset: number, name: string, label: string) => {
    const at = index + 2 + offset;
    const hasGap = lines[at] !== undefined && isBlank(lines[at]);
    const changes = hasGap ? splices(site, at + 1, 0, [END_MARKER]) : splices(site, at, 0, ["", END_MARKER]);
    return { name, label: `end it after line ${at}, ${label}`, changes };
  };
  return [
    ...(byBase === undefined ? [] : [after(byBase, "place-marker", "where its base ends")]),
    ...(byBase === furthest ? [] : [after(furthest, "place-marker-far", "taking in all the text up to there")]),
  ];
}

function placeStart(site: Site, { index }: BrokenMarker): Repair[] {
  const { lines, bases } = site;
  const previous = lines.findLastIndex((line, at) => at < index && isMarkerLike(line));
  const stretch = lines.slice(previous + 1, index);
  const { regions, broken } = scanMarkers(lines);
  const [best] = [...bases]
    .filter(([key]) => ![...regions, ...broken].some((marker) => marker.key === key))
    .map(([key, base]) => {
      const matches = findLinesFrom(base, stretch);
      const exact = matches.filter((at) => toLines(base.text).includes(stretch[at] ?? "")).length;
      return { key, base, matches, exact };
    })
    .sort((a, b) => b.exact - a.exact);
  const removal = { name: "delete-marker", label: "delete this marker", changes: splices(site, index, 1, []) };
  const first = best?.matches[0];
  if (!best || first === undefined) return [removal];

  const marker = startMarker(best.key, best.base.label);
  const isMangled = previous >= 0 && !lines[previous]?.includes("/anamnesis:region");
  if (isMangled) return [mendMarker(site, previous, marker), removal];
  const at = previous + 1 + first;
  const hasGap = first > 0 && isBlank(lines[at - 1] ?? "");
  const label = `start ${best.key} before line ${at + 1}, where its base starts`;
  const changes = hasGap ? splices(site, at - 1, 0, [marker]) : splices(site, at, 0, [marker, ""]);
  return [{ name: "place-marker", label, changes }, removal];
}

function closeFence(site: Site, { kind, index, other = 0 }: BrokenMarker): Repair[] {
  const { lines } = site;
  const fence = findFences(lines).of[other];
  if (!fence) return [];
  const marker = kind === "fenced" ? index : lines.findIndex((line, at) => at > other && isEndMarker(line));
  const at = lines.findLastIndex((line, position) => position < marker && !isBlank(line)) + 1;
  const changes = splices(site, at, 0, [formatClosingFence(fence)]);
  return [{ name: "close-fence", label: `close the fence after line ${at}`, changes }];
}

function unmarkOne({ path, saved, lines }: Site, { index, other = 0 }: BrokenMarker): Repair[] {
  return scanMarkers(lines)
    .regions.filter(({ start }) => start === index || start === other)
    .toReversed()
    .map(({ start, end }) => ({
      name: start === index ? "unmark-later" : "unmark-earlier",
      label: `make the copy on line ${start + 1} your own text`,
      changes: writes(path, spliceLines(spliceLines(saved, end, 1, []), start, 1, [])),
    }));
}

function listRepairs(site: Site, marker: BrokenMarker): Repair[] {
  if (findConflictLine(site.lines) !== undefined) return [];
  if (marker.kind === "duplicate") return unmarkOne(site, marker);
  if (marker.kind === "unopened") return placeStart(site, marker);
  return marker.other === undefined ? placeEnd(site, marker) : closeFence(site, marker);
}

async function readBases(tree: Tree, file: string): Promise<Site["bases"]> {
  const shared = await readUnitsAt("markdown", tree, basePath(file, false));
  return shared.size > 0 ? shared : readUnitsAt("markdown", tree, basePath(file, true));
}

export const brokenMarkers: Diagnosis = async (examination) => {
  const { tree, found, obstacles } = examination;
  const known = new Set(
    [...(found?.broken ?? []), ...obstacles].filter(({ code }) => code === "broken-markers").map(({ file }) => file),
  );
  const problems: Problem[] = [];
  for (const [path, saved] of getRealTexts(examination)) {
    if (!saved.includes("anamnesis:region")) continue;
    const site = { path, saved, lines: toLines(toPlainText(saved)), bases: await readBases(tree, path) };
    for (const marker of listBrokenMarkers(scanMarkers(site.lines), known.has(path) ? [...site.bases.keys()] : [])) {
      for (const finding of toMarkerFindings(path, site.lines, [marker]))
        problems.push({ finding, subject: `${path}:${marker.index + 1}`, repairs: listRepairs(site, marker) });
    }
  }
  return problems;
};
