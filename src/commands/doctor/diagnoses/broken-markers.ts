import { basePath } from "../../../engine/state/lock.js";
import { isBlank, spliceLines, toLines, toPlainText } from "../../../io/documents/text.js";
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
import {
  writes,
  type Diagnosis,
  type Examination,
  type InstructionFile,
  type Problem,
  type Repair,
} from "../examination.js";

interface Site {
  readonly file: InstructionFile;
  readonly lines: readonly string[];
  readonly bases: ReadonlyMap<string, Content>;
}

const isMarkerLike = (line: string) => /^\s*<?!?-*\s*\/?anamnesis:region\b[^`]*$/.test(line);

const repairAt = (
  { file }: Site,
  name: string,
  label: string,
  at: number,
  removed: number,
  added: string[],
): Repair => ({
  name,
  label,
  changes: writes(file.real, spliceLines(file.text, at, removed, added)),
});

/** The indexes of the lines in `stretch` that come from `base`, edited or not. */
function linesFrom(base: Content | undefined, stretch: readonly string[]): number[] {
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
  if (lines[next]?.includes("/anamnesis:region"))
    return [repairAt(site, "place-marker", `mend the marker on line ${next + 1}`, next, 1, [END_MARKER])];

  const stretch = lines.slice(index + 1, next < 0 ? undefined : next);
  const byBase = linesFrom(bases.get(key), stretch).at(-1);
  const furthest = stretch.findLastIndex((line) => !isBlank(line));
  const after = (offset: number, name: string, label: string) => {
    const at = index + 2 + offset;
    const hasGap = lines[at] !== undefined && isBlank(lines[at]);
    return repairAt(
      site,
      name,
      `end it after line ${at}, ${label}`,
      hasGap ? at + 1 : at,
      0,
      hasGap ? [END_MARKER] : ["", END_MARKER],
    );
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
    .map(([key, base]) => ({ key, base, matches: linesFrom(base, stretch) }))
    .map((candidate) => ({
      ...candidate,
      exact: candidate.matches.filter((at) => toLines(candidate.base.text).includes(stretch[at] ?? "")).length,
    }))
    .sort((a, b) => b.exact - a.exact);
  const removal = repairAt(site, "delete-marker", "delete this marker", index, 1, []);
  const first = best?.matches[0];
  if (!best || first === undefined) return [removal];

  const marker = startMarker(best.key, best.base.label);
  const isMangled = previous >= 0 && !lines[previous]?.includes("/anamnesis:region");
  if (isMangled)
    return [repairAt(site, "place-marker", `mend the marker on line ${previous + 1}`, previous, 1, [marker]), removal];
  const at = previous + 1 + first;
  const hasGap = first > 0 && isBlank(lines[at - 1] ?? "");
  const label = `start ${best.key} before line ${at + 1}, where its base starts`;
  return [repairAt(site, "place-marker", label, hasGap ? at - 1 : at, 0, hasGap ? [marker] : [marker, ""]), removal];
}

function closeFence(site: Site, { kind, index, other = 0 }: BrokenMarker): Repair[] {
  const { lines } = site;
  const fence = findFences(lines).of[other];
  const marker = kind === "fenced" ? index : lines.findIndex((line, at) => at > other && isEndMarker(line));
  const at = lines.findLastIndex((line, position) => position < marker && !isBlank(line)) + 1;
  return fence
    ? [repairAt(site, "close-fence", `close the fence after line ${at}`, at, 0, [formatClosingFence(fence)])]
    : [];
}

function unmarkOne({ file, lines }: Site, { index, other = 0 }: BrokenMarker): Repair[] {
  return scanMarkers(lines)
    .regions.filter(({ start }) => start === index || start === other)
    .toReversed()
    .map(({ start, end }) => ({
      name: start === index ? "unmark-later" : "unmark-earlier",
      label: `make the copy on line ${start + 1} your own text`,
      changes: writes(file.real, spliceLines(spliceLines(file.text, end, 1, []), start, 1, [])),
    }));
}

function listRepairs(site: Site, marker: BrokenMarker): Repair[] {
  if (findConflictLine(site.lines) !== undefined) return [];
  if (marker.kind === "duplicate") return unmarkOne(site, marker);
  if (marker.kind === "unopened") return placeStart(site, marker);
  return marker.other === undefined ? placeEnd(site, marker) : closeFence(site, marker);
}

async function listBases({ tree }: Examination, file: string): Promise<ReadonlyMap<string, Content>> {
  for (const path of [basePath(file, false), basePath(file, true)]) {
    const units = await readUnitsAt("markdown", tree, path);
    if (units.size > 0) return units;
  }
  return new Map();
}

export const brokenMarkers: Diagnosis = async (examination) => {
  const { instructions, found, obstacles } = examination;
  const known = new Set(
    [...(found?.broken ?? []), ...obstacles].filter(({ code }) => code === "broken-markers").map(({ file }) => file),
  );
  const problems: Problem[] = [];
  for (const file of new Map([...instructions.values()].map((each) => [each.real, each])).values()) {
    if (!file.text.includes("anamnesis:region")) continue;
    const site = { file, lines: toLines(toPlainText(file.text)), bases: await listBases(examination, file.real) };
    const broken = listBrokenMarkers(scanMarkers(site.lines), known.has(file.real) ? [...site.bases.keys()] : []);
    for (const marker of broken) {
      const findings = toMarkerFindings(file.real, site.lines, [marker]);
      problems.push(
        ...findings.map((finding) => ({
          finding,
          subject: `${file.real}:${marker.index + 1}`,
          repairs: listRepairs(site, marker),
        })),
      );
    }
  }
  return problems;
};
