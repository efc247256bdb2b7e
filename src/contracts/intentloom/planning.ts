import { posix } from "node:path";
import { error, type Finding } from "../../findings/finding.js";
import { command, didYouMean, joinWords } from "../../findings/wording.js";
import { readJsonValue } from "../../io/documents/json.js";
import type { ValidDocument } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { getOwn, valueAt } from "../../io/documents/values.js";
import { validate as validateChange, type ChangeRequest } from "../../io/generated/change-request.js";
import { validate as validatePack, type ContextPack } from "../../io/generated/context-pack.js";
import { validate as validateBrief, type FeatureBrief } from "../../io/generated/feature-brief.js";
import { validate as validateDebt, type TechnicalDebt } from "../../io/generated/technical-debt.js";
import { resolveEntry } from "../../io/tree/tree.js";
import type { Subject } from "../validation/kind.js";
import { defineFormat, findDocumentRoot } from "./common.js";

function checkOverlap({ mustRead, excluded }: ContextPack): DocumentProblem[] {
  const read = new Set(mustRead);
  return excluded.flatMap((path, index): DocumentProblem[] => {
    const message = `\`excluded[${index}]\` is in \`mustRead\` too.`;
    const hint = "Keep it in one of the two.";
    return read.has(path) ? [{ code: "context-path-set-overlap", message, hint, path: ["excluded"] }] : [];
  });
}

function checkDecisionDate({ decisionDate }: ChangeRequest): DocumentProblem[] {
  // The 30th of February parses, as a day in March.
  const time = Date.parse(decisionDate ?? "");
  if (decisionDate === undefined || (!Number.isNaN(time) && new Date(time).toISOString().startsWith(decisionDate)))
    return [];
  const message = "`decisionDate` must be a day of the calendar.";
  const hint = "Write it as YYYY-MM-DD.";
  return [{ code: "schema-constraint-failed", message, hint, path: ["decisionDate"] }];
}

export const FEATURE_BRIEF = defineFormat<FeatureBrief>(validateBrief);
export const CONTEXT_PACK = defineFormat<ContextPack>(validatePack, checkOverlap);
export const CHANGE_REQUEST = defineFormat<ChangeRequest>(validateChange, checkDecisionDate);
export const TECHNICAL_DEBT = defineFormat<TechnicalDebt>(validateDebt);

/** What a path in a document leads to, if that is in the project. */
const findEntry = async ({ tree, path: from }: Subject, path: string) =>
  resolveEntry(tree, posix.join(await findDocumentRoot(tree, from), path));

export async function checkContextPackExists({ value, locate }: ValidDocument<FeatureBrief>, subject: Subject) {
  if ((await findEntry(subject, value.contextPack))?.kind === "file") return [];
  const hint = `Give its path from the project's root, or start one: ${command("new", "context-pack", value.id)}`;
  const place = locate(["contextPack"]);
  return [error("feature-reference-missing", "There is no context pack at this path.", { ...place, hint })];
}

export function checkRelatedFeature(
  { value, locate }: ValidDocument<{ relatedFeature: string }>,
  known: readonly string[],
): Finding[] {
  if (known.includes(value.relatedFeature)) return [];
  const hint =
    didYouMean(value.relatedFeature, known) ?? `Correct it, or start a brief: ${command("new", "feature-brief", "ID")}`;
  return [error("feature-reference-missing", "No feature brief has this id.", { ...locate(["relatedFeature"]), hint })];
}

export async function checkRelatedFiles({ value, locate }: ValidDocument<TechnicalDebt>, subject: Subject) {
  const findings: Finding[] = [];
  for (const [index, related] of value.relatedFiles.entries()) {
    // A glob is a path to the schema, and stands here for the folder in which it starts.
    if (await findEntry(subject, related.replace(/[^/]*\*[^]*/, ""))) continue;
    const place = { ...locate(["relatedFiles", index]), pointer: "/relatedFiles", hint: "Correct it, or remove it." };
    findings.push(error("related-file-missing", `\`relatedFiles[${index}]\` is not in the project.`, place));
  }
  return findings;
}

interface Lifecycle {
  /** The fields that hold a document's id and its state. */
  readonly id: string;
  readonly state: string;
  readonly moves: Readonly<Record<string, readonly string[]>>;
}

export const BRIEF_LIFECYCLE: Lifecycle = {
  id: "id",
  state: "status",
  moves: {
    draft: ["approved", "cancelled"],
    approved: ["in-progress", "cancelled"],
    "in-progress": ["blocked", "done", "cancelled"],
    blocked: ["in-progress", "cancelled"],
    done: [],
    cancelled: [],
  },
};

export const CHANGE_LIFECYCLE: Lifecycle = {
  id: "changeId",
  state: "decision",
  moves: { pending: ["accepted", "deferred", "rejected"], deferred: ["pending"], accepted: [], rejected: [] },
};

export const DEBT_LIFECYCLE: Lifecycle = {
  id: "id",
  state: "status",
  moves: {
    accepted: ["active", "rejected"],
    active: ["scheduled", "resolved"],
    scheduled: ["active", "resolved"],
    resolved: [],
    rejected: [],
  },
};

/** A document may start in any state, so one that had another id or no known state before is free. */
export async function checkLifecycle(
  { id, state, moves }: Lifecycle,
  { value, locate }: ValidDocument<unknown>,
  subject: Subject,
): Promise<Finding[]> {
  const past = await subject.previous(subject.path);
  if (!past) return [];
  const previous = readJsonValue(String(past.bytes));
  const from = String(valueAt(previous, [state]));
  const to = String(valueAt(value, [state]));
  const allowed = getOwn(moves, from);
  if (!allowed || from === to || allowed.includes(to) || valueAt(previous, [id]) !== valueAt(value, [id])) return [];
  const hint =
    allowed.length > 0
      ? `From there it can become ${joinWords(allowed, "or")}.`
      : "That is final. Start a new document.";
  const message = `\`${state}\` is ${from} in ${past.revision}, and cannot move straight to this.`;
  return [error("lifecycle-transition-invalid", message, { ...locate([state]), hint })];
}
