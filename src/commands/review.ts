import { paint, printable } from "../terminal/printable.js";
import { mapOrRefuse, refuse } from "../findings/refusal.js";
import { command, count } from "../findings/wording.js";
import { allRules, outstandingFinding, outstandingReviews, ruleJson } from "../contracts/review/reviews.js";
import { contractRoot, pathInProject, startFolder } from "../engine/project.js";
import { markPassed } from "../contracts/review/passes.js";
import type { GlobalOptions, Report } from "../terminal/report.js";

export interface ReviewFlags extends GlobalOptions {
  readonly base?: string;
  readonly gate?: boolean;
  readonly list?: boolean;
  readonly pass?: readonly string[];
}

async function listRules(root: string): Promise<Report> {
  const { rules, findings } = await allRules(root);
  const body = rules.flatMap(({ name, schema, patterns }) => [
    `${paint("bold", name)}  ${paint("dim", schema)}`,
    printable(`  ${patterns.join("  ")}`),
  ]);
  return { findings, json: { rules: rules.map(ruleJson) }, body };
}

export async function review(files: string[], flags: ReviewFlags): Promise<Report> {
  const start = startFolder(flags);
  const root = contractRoot(start);
  if (files.length > 0 && (flags.base ?? flags.list ?? flags.pass) !== undefined)
    refuse("usage", "Files do not go with --base, --list or --pass.", { hint: command("review", "--help") });
  if (flags.list) return listRules(root);
  if (flags.pass) {
    await mapOrRefuse(flags.pass, (id) => markPassed(root, id));
    return { findings: [], closing: [`${count(flags.pass.length, "review")} marked as passed.`] };
  }

  const paths = files.map((file) => pathInProject(root, start, file));
  const { reviews, rules, passed, findings } = await outstandingReviews(root, paths, flags.base);
  const json = { reviews, rules: rules.map(ruleJson), passed };
  if (reviews.length === 0)
    return {
      findings,
      json,
      closing: [
        passed > 0 ? `${count(passed, "review")} passed, and none is outstanding.` : "There is nothing to review.",
      ],
    };
  return {
    findings: flags.gate ? [...findings, ...reviews.map(outstandingFinding)] : findings,
    json,
    body: flags.gate
      ? []
      : reviews.flatMap(({ file, rule, promptFile }) => [
          `${paint("bold", file)}  ${printable(rule)}`,
          `  ${paint("dim", promptFile)}`,
        ]),
    closing: [
      `${count(reviews.length, "review")} outstanding. Give each prompt to a reviewer; it says how to mark a pass.`,
    ],
  };
}
