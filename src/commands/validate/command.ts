import { pluralise } from "../../findings/wording.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { validatePaths, type ValidateOptions } from "./validate.js";

export type ValidateFlags = GlobalOptions & ValidateOptions;

export async function validate(paths: string[], flags: ValidateFlags): Promise<Report> {
  const { results, findings } = await validatePaths(paths, flags);
  const invalid = results.filter(({ status }) => status === "invalid").length;
  const verdict = `${pluralise(results.length, "file")} checked: ${invalid > 0 ? `${invalid} invalid` : "all valid"}.`;
  return { findings, json: { results }, closing: [results.length > 0 ? verdict : "There is nothing to validate."] };
}
