import { existsSync } from "node:fs";
import { findRoot } from "../../engine/project.js";
import { attempt, Refusal, refuse, unlessRefused } from "../../findings/refusal.js";
import { command } from "../../findings/wording.js";
import { locateGit } from "../../io/git/location.js";
import { VERSION } from "../../io/version.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { githubAnnotations, sarifLog } from "./ci-formats.js";
import type { CheckResult } from "./in-git.js";
import { checkWorkTree } from "./work-tree.js";

export interface CheckFlags extends GlobalOptions {
  readonly strict?: boolean;
  readonly staged?: boolean;
  readonly rev?: string;
  readonly ifPresent?: boolean;
  readonly format?: "github" | "sarif";
}

async function verdictFor(flags: CheckFlags): Promise<CheckResult | undefined> {
  if (flags.rev !== undefined) return (await import("./in-git.js")).checkRevision(flags.rev, flags);
  if (!flags.staged) return { root: findRoot(flags), findings: await checkWorkTree(flags) };
  if (flags.ifPresent && !existsSync(flags.projectRoot ?? ".")) return undefined;
  return (await import("./in-git.js")).checkStaged(flags);
}

export async function check(flags: CheckFlags): Promise<Report> {
  if (flags.ifPresent && !flags.staged)
    refuse("usage", "--if-present goes with --staged.", { hint: command("check", "--help") });
  const verdict = await attempt(() => verdictFor(flags));
  const findings = verdict?.findings ?? [];
  if (!flags.format) {
    if (verdict instanceof Refusal) throw verdict;
    // In a hook, a good commit needs no comment.
    return { findings, closing: findings.length === 0 && !flags.ifPresent ? ["No drift."] : [] };
  }
  // The program that reads this format needs an answer in it, whatever went wrong.
  const root = verdict && "root" in verdict ? verdict.root : await unlessRefused(() => findRoot(flags));
  const prefix = (root && locateGit(root)?.prefix) ?? "";
  return {
    findings,
    exitCode: verdict instanceof Refusal ? verdict.exitCode : undefined,
    document:
      flags.format === "github"
        ? githubAnnotations(findings, prefix)
        : [JSON.stringify(sarifLog(findings, prefix, VERSION), undefined, 2)],
  };
}
