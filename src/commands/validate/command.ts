import { count } from "../../findings/wording.js";
import { validate as validatePaths, type ValidateOptions } from "./validate.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";

export type ValidateFlags = GlobalOptions & ValidateOptions;

export async function validate(paths: string[], flags: ValidateFlags): Promise<Report> {
  const { results, findings } = await validatePaths(paths, flags);
  const invalid = results.filter(({ status }) => status === "invalid").length;
  const verdict = `${count(results.length, "file")} checked: ${invalid > 0 ? `${invalid} invalid` : "all valid"}.`;
  return { findings, json: { results }, closing: [results.length > 0 ? verdict : "There is nothing to validate."] };
}
