import type { Code } from "../../findings/codes.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import type { Path } from "../../io/documents/values.js";

/** A problem, if `isSo`. */
export const fault = (isSo: boolean, code: Code, path: Path, message: string, hint: string): DocumentProblem[] =>
  isSo ? [{ code, path, message, hint }] : [];

/** As `fault`, for what is valid and probably not meant. */
export const doubt = (
  isSo: boolean,
  path: Path,
  message: string,
  hint: string,
  code: Code = "dna-doubtful",
): DocumentProblem[] => (isSo ? [{ code, path, message, hint, isWarning: true }] : []);
