import { error, unlessRefused, warning, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { toLines, toPlainText } from "../../io/documents/text.js";
import { groupBy } from "../../io/documents/values.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { withPending } from "../../io/tree/work-tree.js";
import { readOverrides } from "../../sources/agentfile/overrides.js";
import { findUnmarked, markRegion, type Sighting } from "../../units/unmarked.js";
import { classifyUnit, describeUnit, locateUnit } from "../check/drift.js";
import { withMigration, type Project } from "../project.js";
import { listRequests } from "../render/requests.js";
import { requestKey } from "../state/lock.js";
import { readRecorded, type Unit } from "../state/read-state.js";
import { recoverBases } from "../state/recover-bases.js";
import { findKeptText, listRecentTexts } from "./older-renders.js";
import { openPastFiles, type PastFiles } from "./past-versions.js";

/** A region that is back between its markers. */
export interface Remarked {
  readonly unit: Unit;
  /** Where its text starts in the file as it was found. */
  readonly line: number;
  /** The file, with the markers of all of its regions. */
  readonly change: FileChange;
}

/** The region's base, and its text with the edit that was kept. With no base, what it was last seen to hold. */
async function listKnownTexts(past: PastFiles, unit: Unit): Promise<string[]> {
  const { base } = unit;
  const known = base ? [await findKeptText(past, unit, base), base] : (await listRecentTexts(past, unit)).slice(0, 1);
  return [...new Set(known.flatMap((content) => content?.text ?? []))];
}

function findBestSighting(saved: string, texts: readonly string[]): Sighting | undefined {
  const lines = toLines(toPlainText(saved));
  return texts.flatMap((text) => findUnmarked(lines, text) ?? []).sort((a, b) => b.size - a.size)[0];
}

async function remarkFile(past: PastFiles, path: string, saved: string, units: readonly Unit[]): Promise<Remarked[]> {
  const sighted: (Sighting & { unit: Unit; texts: string[] })[] = [];
  for (const unit of units) {
    const texts = await listKnownTexts(past, unit);
    const sighting = findBestSighting(saved, texts);
    if (sighting) sighted.push({ ...sighting, unit, texts });
  }
  let text = saved;
  const marked: Omit<Remarked, "change">[] = [];
  // The largest first, so that a short region does not claim lines from the middle of a long one.
  for (const { unit, texts, first } of sighted.sort((a, b) => b.size - a.size)) {
    const sighting = findBestSighting(text, texts);
    const next = sighting && markRegion(text, sighting, unit.address.key, unit.base?.label);
    if (next === undefined) continue;
    text = next;
    marked.push({ unit, line: first + 1 });
  }
  const change = { path, bytes: Buffer.from(text) };
  return marked.map((each) => ({ ...each, change }));
}

/** The regions that have lost both markers, and whose text is still in their file. */
export async function findStrippedRegions({ tree, agentfile, generators }: Project): Promise<Remarked[]> {
  const found = await readRecorded(tree);
  const overrides = await readOverrides(tree, agentfile);
  // Someone who drops a fragment and its markers means to own the text.
  const requested = new Set(listRequests(agentfile.value, generators).map(requestKey));
  const missing = [...found.units].filter(
    ([, unit]) =>
      unit.address.format === "markdown" &&
      classifyUnit(unit, overrides) === "missing" &&
      requested.has(requestKey({ scope: unit.record?.scope ?? "", id: unit.record?.fragment ?? "" })) &&
      found.files.get(unit.address.file)?.text !== undefined,
  );
  if (missing.length === 0) return [];

  const { units } = await recoverBases({ ...found, units: new Map(missing) }, tree.root);
  const past = await openPastFiles(tree);
  const remarked: Remarked[] = [];
  for (const [path, inFile] of groupBy(units.values(), ({ address }) => address.file))
    remarked.push(...(await remarkFile(past, path, found.files.get(path)?.text ?? "", inFile)));
  return remarked;
}

export function reportStripped({ unit, line }: Remarked): Finding {
  return error("missing", `The markers of ${describeUnit(unit)} are gone, and its text is still here.`, {
    ...locateUnit(unit),
    line,
    hint: formatWays(["put them back", command("doctor", "--fix")]),
  });
}

/** Gives the project the markers that it has lost, as pending changes. Whoever reads it next reports what cannot be read. */
export async function restoreMarkers(project: Project): Promise<Project> {
  const remarked = (await unlessRefused(() => findStrippedRegions(project))) ?? [];
  if (remarked.length === 0) return project;
  const notes = remarked.map(({ unit, line }) =>
    warning("markers-restored", `The markers of ${describeUnit(unit)} were gone, and are put back around its text.`, {
      ...locateUnit(unit),
      line,
    }),
  );
  const changes = remarked.map(({ change }) => change);
  return withMigration(project, withPending(project.tree, changes), notes);
}
