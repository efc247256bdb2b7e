import { checkTree } from "../../engine/check/check.js";
import { findRoot, type StartOptions } from "../../engine/project.js";
import { isError, type Finding } from "../../findings/finding.js";
import { withAbsentFiles } from "../../io/git/sparse.js";
import { workTree } from "../../io/tree/work-tree.js";
import { GENERATORS } from "../generators.js";

export interface CheckOptions extends StartOptions {
  readonly strict?: boolean;
}

/** The drift gate on the work tree. History is loaded only to explain a failure. */
export async function checkWorkTree(options: CheckOptions): Promise<readonly Finding[]> {
  const tree = await withAbsentFiles(workTree(findRoot(options)));
  const findings = await checkTree(tree, GENERATORS, options.strict);
  if (!findings.some(isError)) return findings;
  const explained = findings.some(isError)
    ? await (await import("./rewritten.js")).explainRewrites(tree, findings, options)
    : findings;
  return (await import("../../engine/history/attribution.js")).withOrigins(tree, explained, GENERATORS);
}
