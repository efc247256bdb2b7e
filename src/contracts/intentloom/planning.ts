import type { Format } from "../../io/documents/pipeline.js";
import type { Problem } from "../../io/documents/schema-errors.js";
import { type ChangeRequest, validate as validateChange } from "../../io/generated/change-request.js";
import { type ContextPack, validate as validatePack } from "../../io/generated/context-pack.js";
import { type FeatureBrief, validate as validateBrief } from "../../io/generated/feature-brief.js";
import { type TechnicalDebt, validate as validateDebt } from "../../io/generated/technical-debt.js";
import { INTENTLOOM } from "./common.js";

function overlapProblems({ mustRead, excluded }: ContextPack): Problem[] {
  const read = new Set(mustRead);
  return excluded.flatMap((path, index): Problem[] => {
    const [message, hint] = [`\`excluded[${index}]\` is in \`mustRead\` too.`, "Keep it in one of the two."];
    return read.has(path) ? [{ code: "context-path-set-overlap", message, hint, path: ["excluded"] }] : [];
  });
}

function dateProblems({ decisionDate }: ChangeRequest): Problem[] {
  // The 30th of February parses, as a day in March.
  const time = Date.parse(decisionDate ?? "");
  if (decisionDate === undefined || (!Number.isNaN(time) && new Date(time).toISOString().startsWith(decisionDate)))
    return [];
  const [message, hint] = ["`decisionDate` must be a day of the calendar.", "Write it as YYYY-MM-DD."];
  return [{ code: "schema-constraint-failed", message, hint, path: ["decisionDate"] }];
}

export const FEATURE_BRIEF: Format<FeatureBrief> = { ...INTENTLOOM, validate: validateBrief };
export const CONTEXT_PACK: Format<ContextPack> = { ...INTENTLOOM, validate: validatePack, check: overlapProblems };
export const CHANGE_REQUEST: Format<ChangeRequest> = { ...INTENTLOOM, validate: validateChange, check: dateProblems };
export const TECHNICAL_DEBT: Format<TechnicalDebt> = { ...INTENTLOOM, validate: validateDebt };
