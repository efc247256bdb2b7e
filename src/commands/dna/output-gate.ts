import { prepareReviews, toOutstandingFinding } from "../../contracts/review/reviews.js";
import { isError, type Finding } from "../../findings/finding.js";
import { isFile, isWithin } from "../../io/tree/tree.js";
import { listOutputPaths, type StepAttempt } from "../../policy/workflow/checks.js";
import { listChangedSince } from "../../policy/workflow/file-state.js";
import { validatePaths } from "../validate/validate.js";

/** Holds a step's outputs to their DeepSchemas: first to the checks, then to the reviews. Of a folder, what the step changed. */
export async function judgeOutputs(attempt: StepAttempt): Promise<Finding[]> {
  const { tree, record } = attempt;
  const declared = listOutputPaths(attempt);
  if (declared.length === 0) return [];
  const changed = record.before && (await listChangedSince(tree.root, record.before));
  const outputs: string[] = [];
  for (const path of declared) {
    if (!changed || (await isFile(tree, path))) outputs.push(path);
    else
      for (const file of changed)
        if (isWithin(path === "." ? "" : path, file) && (await isFile(tree, file))) outputs.push(file);
  }
  if (outputs.length === 0) return [];

  const validation = await validatePaths(outputs, { projectRoot: tree.root, runCommands: true });
  const invalid = validation.findings.filter(isError);
  if (invalid.length > 0) return invalid;
  const { reviews, findings } = await prepareReviews(tree.root, outputs);
  return [...findings, ...reviews.map(toOutstandingFinding)];
}
