import { findStaleCopies, reportStaleCopy } from "../../engine/mend/stale-copies.js";
import { findStrippedRegions, reportStripped } from "../../engine/mend/stripped-markers.js";
import type { StartOptions } from "../../engine/project.js";
import type { Code } from "../../findings/codes.js";
import { unlessRefused, type Finding } from "../../findings/finding.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/file.js";
import { toProject } from "../open-project.js";

/** Gives the drift that came of a file being rewritten its own words, since `keep` and `restore` are the wrong advice. */
export async function explainRewrites(
  tree: WorkTree,
  findings: readonly Finding[],
  options: StartOptions,
): Promise<Finding[]> {
  const agentfile = await unlessRefused(() => readAgentfile(tree));
  if (!agentfile) return [...findings];
  const project = toProject(tree, agentfile, options);
  const has = (code: Code) => findings.some((finding) => finding.code === code);
  const stripped = has("missing") ? await unlessRefused(() => findStrippedRegions(project)) : undefined;
  const stale = has("edited") ? await unlessRefused(() => findStaleCopies(project)) : undefined;
  const explained = [
    ...(stripped ?? []).map(reportStripped),
    ...(stale?.copies ?? []).map((copy) => reportStaleCopy(project, copy)),
  ];
  return findings.map(
    (finding) => explained.find(({ code, unit }) => code === finding.code && unit === finding.unit) ?? finding,
  );
}
