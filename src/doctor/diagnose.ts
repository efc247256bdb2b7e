import { agentfileEntries } from "./agentfile-entries.js";
import { brokenMarkers } from "./broken-markers.js";
import { claudeMdCopy } from "./claude-md-copy.js";
import { contextBudget } from "./context-budget.js";
import { damagedBases } from "./damaged-bases.js";
import { deepSchemas } from "./deepschemas.js";
import { dnaCoverage } from "./dna.js";
import { edits } from "./edits.js";
import type { Diagnosis, Examination } from "./examination.js";
import { executableBits } from "./executable-bits.js";
import { gitSetup } from "./git-setup.js";
import { hiddenAgentsMd } from "./hidden-agents-md.js";
import { hiddenText } from "./hidden-text.js";
import { ignoredLock } from "./ignored-lock.js";
import { interruptedRun } from "./interrupted-run.js";
import { linkStubs } from "./link-stubs.js";
import { lostLock } from "./lost-lock.js";
import { orphans } from "./orphans.js";
import { type Problem, withoutRepair } from "./problem.js";
import { staleOutput } from "./stale-output.js";
import { staleReferences } from "./stale-references.js";
import { twoAgentfiles } from "./two-agentfiles.js";
import { unknownRegionsIn } from "./unknown-regions.js";
import { conflictedFiles, unstagedMerges } from "./unmerged-files.js";

/** In the order of their repairs: an earlier one often clears, or uncovers, a later one. */
const DIAGNOSES: readonly Diagnosis[] = [
  twoAgentfiles,
  brokenMarkers,
  lostLock,
  damagedBases,
  ignoredLock,
  edits,
  agentfileEntries,
  staleOutput,
  orphans,
  executableBits,
  linkStubs,
  claudeMdCopy,
  unknownRegionsIn,
  hiddenAgentsMd,
  hiddenText,
  staleReferences,
  deepSchemas,
  dnaCoverage,
  contextBudget,
  unstagedMerges,
  gitSetup,
];

export async function diagnose(examination: Examination): Promise<Problem[]> {
  // Until these are repaired, the files are in a state that nobody meant.
  for (const diagnosis of [interruptedRun, conflictedFiles]) {
    const urgent = await diagnosis(examination);
    if (urgent.length > 0) return urgent;
  }
  const problems: Problem[] = [];
  for (const diagnosis of DIAGNOSES) problems.push(...(await diagnosis(examination)));

  const identity = ({ code, file, line, pointer }: Problem["finding"]) => [code, file, line, pointer].join("\0");
  const reported = new Set(problems.map(({ finding }) => identity(finding)));
  const unexplained = new Map(examination.obstacles.map((finding) => [identity(finding), finding]));
  return [
    ...[...unexplained].filter(([key]) => !reported.has(key)).map(([, finding]) => withoutRepair(finding)),
    ...problems,
  ];
}
