import type { Code } from "../../findings/codes.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import type { Path } from "../../io/documents/values.js";

/** One error or none, to be spread into a list of problems. */
export const errorIf = (applies: boolean, code: Code, path: Path, message: string, hint: string): DocumentProblem[] =>
  applies ? [{ code, path, message, hint }] : [];

/** One warning or none, for what is valid and probably not meant. */
export const warningIf = (
  applies: boolean,
  path: Path,
  message: string,
  hint: string,
  code: Code = "dna-doubtful",
): DocumentProblem[] => (applies ? [{ code, path, message, hint, isWarning: true }] : []);
