import { findRoot } from "../../operations/workspace.js";
import { checkTree } from "../../reconcile/check.js";
import { workTree } from "../../tree/work-tree.js";
import type { GlobalOptions, Report } from "../report.js";

export interface CheckFlags extends GlobalOptions {
  readonly strict?: boolean;
}

export async function check(flags: CheckFlags): Promise<Report> {
  const findings = await checkTree(workTree(findRoot(flags)), flags.strict);
  return { findings, closing: findings.length === 0 ? ["No drift."] : [] };
}
