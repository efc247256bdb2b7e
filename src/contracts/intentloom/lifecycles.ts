import { error, type Finding } from "../../findings/finding.js";
import { joinWords } from "../../findings/wording.js";
import type { ValidDocument } from "../../io/documents/pipeline.js";
import { getOwn, valueAt } from "../../io/documents/values.js";

export interface Lifecycle {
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

/** A document may start in any state, so one that had another id or no known state in `revision` is free. */
export function transitionFindings(
  { id, state, moves }: Lifecycle,
  { value, locate }: ValidDocument<unknown>,
  previous: unknown,
  revision: string,
): Finding[] {
  const from = String(valueAt(previous, [state]));
  const to = String(valueAt(value, [state]));
  const allowed = getOwn(moves, from);
  if (!allowed || from === to || allowed.includes(to) || valueAt(previous, [id]) !== valueAt(value, [id])) return [];
  const hint =
    allowed.length > 0
      ? `From there it can become ${joinWords(allowed, "or")}.`
      : "That is final. Start a new document.";
  const message = `\`${state}\` is ${from} in ${revision}, and cannot move straight to this.`;
  return [error("lifecycle-transition-invalid", message, { ...locate([state]), hint })];
}
