import type { DocumentFormat } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { validate as validateChange, type ChangeRequest } from "../../io/generated/change-request.js";
import { validate as validatePack, type ContextPack } from "../../io/generated/context-pack.js";
import { validate as validateBrief, type FeatureBrief } from "../../io/generated/feature-brief.js";
import { validate as validateDebt, type TechnicalDebt } from "../../io/generated/technical-debt.js";
import { INTENTLOOM } from "./common.js";

function overlapProblems({ mustRead, excluded }: ContextPack): DocumentProblem[] {
  const read = new Set(mustRead);
  return excluded.flatMap((path, index): DocumentProblem[] => {
    const message = `\`excluded[${index}]\` is in \`mustRead\` too.`;
    const hint = "Keep it in one of the two.";
    return read.has(path) ? [{ code: "context-path-set-overlap", message, hint, path: ["excluded"] }] : [];
  });
}

function dateProblems({ decisionDate }: ChangeRequest): DocumentProblem[] {
  // The 30th of February parses, as a day in March.
  const time = Date.parse(decisionDate ?? "");
  if (decisionDate === undefined || (!Number.isNaN(time) && new Date(time).toISOString().startsWith(decisionDate)))
    return [];
  const message = "`decisionDate` must be a day of the calendar.";
  const hint = "Write it as YYYY-MM-DD.";
  return [{ code: "schema-constraint-failed", message, hint, path: ["decisionDate"] }];
}

export const FEATURE_BRIEF: DocumentFormat<FeatureBrief> = { ...INTENTLOOM, validate: validateBrief };
export const CONTEXT_PACK: DocumentFormat<ContextPack> = {
  ...INTENTLOOM,
  validate: validatePack,
  check: overlapProblems,
};
export const CHANGE_REQUEST: DocumentFormat<ChangeRequest> = {
  ...INTENTLOOM,
  validate: validateChange,
  check: dateProblems,
};
export const TECHNICAL_DEBT: DocumentFormat<TechnicalDebt> = { ...INTENTLOOM, validate: validateDebt };
