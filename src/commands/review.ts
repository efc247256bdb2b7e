import { Option } from "commander";
import { findContractRoot } from "../contracts/layout.js";
import { markPassed } from "../contracts/review/passes.js";
import { listAllRules, prepareReviews, toOutstandingFinding, toRuleJson } from "../contracts/review/reviews.js";
import { pathInProject, resolveStartFolder } from "../engine/project.js";
import { mapOrRefuse, refuse } from "../findings/finding.js";
import { command, pluralise } from "../findings/wording.js";
import { paint, toPrintable } from "../terminal/printable.js";
import type { Report } from "../terminal/report.js";
import { examples, repeated, type Definition, type GlobalOptions } from "./define.js";

interface ReviewFlags extends GlobalOptions {
  readonly base?: string;
  readonly gate?: boolean;
  readonly list?: boolean;
  readonly pass?: readonly string[];
}

export const defineReview: Definition = (program, define) =>
  define<ReviewFlags>(
    program
      .command("review")
      .summary("write the prompts that review changed files against their DeepSchemas")
      .description(
        "Writes one prompt for each changed file and each DeepSchema that has requirements for it. It calls no model.",
      )
      .argument("[file...]", "review these, changed or not")
      .option("--base <ref>", "what the branch started from (default: the main branch)")
      .option("--gate", "exit 1 while a review has not passed")
      .addOption(
        new Option("--pass <id>", "record that a review has passed (repeatable)")
          .argParser(repeated)
          .conflicts(["gate", "base", "list"]),
      )
      .addOption(new Option("--list", "list the rules instead").conflicts(["gate", "base"]))
      .addHelpText("after", examples("review", "review --gate --base origin/main")),
    review,
  );

async function listRules(root: string): Promise<Report> {
  const { rules, findings } = await listAllRules(root);
  const body = rules.flatMap(({ name, schema, patterns }) => [
    `${paint("bold", name)}  ${paint("dim", schema)}`,
    toPrintable(`  ${patterns.join("  ")}`),
  ]);
  return { findings, json: { rules: rules.map(toRuleJson) }, body };
}

async function review(files: string[], flags: ReviewFlags): Promise<Report> {
  const start = resolveStartFolder(flags);
  const root = findContractRoot(start);
  if (files.length > 0 && (flags.base ?? flags.list ?? flags.pass) !== undefined)
    refuse("usage", "Files do not go with --base, --list or --pass.", { hint: command("review", "--help") });
  if (flags.list) return listRules(root);
  if (flags.pass) {
    await mapOrRefuse(flags.pass, (id) => markPassed(root, id));
    return { findings: [], closing: [`${pluralise(flags.pass.length, "review")} marked as passed.`] };
  }

  const paths = files.map((file) => pathInProject(root, start, file));
  const { reviews, rules, passed, findings } = await prepareReviews(root, paths, flags.base);
  const json = { reviews, rules: rules.map(toRuleJson), passed };
  if (reviews.length === 0) {
    const allPassed = `${pluralise(passed, "review")} passed, and none is outstanding.`;
    return { findings, json, closing: [passed > 0 ? allPassed : "There is nothing to review."] };
  }
  const count = pluralise(reviews.length, "review");
  const closing = [`${count} outstanding. Give each prompt to a reviewer; it says how to mark a pass.`];
  if (flags.gate) return { findings: [...findings, ...reviews.map(toOutstandingFinding)], json, closing };
  const body = reviews.flatMap(({ file, rule, promptFile }) => [
    `${paint("bold", file)}  ${toPrintable(rule)}`,
    `  ${paint("dim", promptFile)}`,
  ]);
  return { findings, json, body, closing };
}
