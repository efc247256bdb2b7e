import { checkWorkTree } from "./commands/check/work-tree.js";
import { flagChoices, listChanges, planFor, settleUpdate, writeProject } from "./commands/update/prepare.js";
import { KINDS } from "./commands/validate/kinds.js";
import { ON_CONFLICT } from "./engine/plan/on-conflict.js";
import type { ResolvedPlan } from "./engine/plan/resolve.js";
import { openProject } from "./engine/project.js";
import { recover } from "./engine/write/write.js";
import { error, isError, type Finding } from "./findings/finding.js";
import { attempt, collectFindings, Refusal, refuse } from "./findings/refusal.js";
import { joinWords } from "./findings/wording.js";

export type { Finding } from "./findings/finding.js";
export { mergeText } from "./units/merge/merge-text.js";

/** Bad input never throws: it gives findings, and `ok` is false if any of them is an error. */
export interface Result {
  readonly ok: boolean;
  readonly findings: readonly Finding[];
}

export interface UpdatePlan extends Result {
  readonly changes: readonly {
    readonly unit: string;
    readonly action: string;
    readonly fragment: string;
    readonly held: boolean;
  }[];
}

/** As the flags of `anamnesis update`. */
export interface PlanUpdateOptions {
  readonly projectRoot?: string;
  readonly library?: readonly string[];
  readonly ids?: readonly string[];
  readonly bumpPinned?: boolean;
  readonly onConflict?: "skip" | "ours" | "theirs" | "markers";
  readonly allowExecAdapters?: boolean;
}

const resultOf = (findings: readonly Finding[]): Result => ({ ok: !findings.some(isError), findings });

/** What each plan would write stays private, so that its shape is free to change. */
const settlements = new WeakMap<UpdatePlan, ResolvedPlan | Refusal>();

/** Plans an update. It writes nothing. */
export async function planUpdate(options: PlanUpdateOptions = {}): Promise<UpdatePlan> {
  const settlement = await attempt(async () => {
    // A caller in JavaScript has no types, and a misspelt side must not be taken for the other one.
    if (!ON_CONFLICT.includes(options.onConflict ?? "skip"))
      refuse("usage", `\`onConflict\` must be ${joinWords(ON_CONFLICT, "or")}.`);
    if (![options.library ?? [], options.ids ?? []].every(Array.isArray))
      refuse("usage", "`library` and `ids` must be lists.");
    const plan = await planFor(await openProject(options), options);
    return settleUpdate(plan, flagChoices(plan, options));
  });
  const plan = {
    ...resultOf(settlement.findings),
    changes: settlement instanceof Refusal ? [] : listChanges(settlement),
  };
  settlements.set(plan, settlement);
  return plan;
}

/** Writes a plan that `planUpdate` gave, unless a file has changed since. `backup` is absent if nothing was written. */
export async function applyPlan(plan: UpdatePlan): Promise<Result & { readonly backup?: string }> {
  const settlement = settlements.get(plan);
  if (!settlement) return resultOf([error("usage", "applyPlan takes the very object that planUpdate gave.")]);
  if (settlement instanceof Refusal) return resultOf(settlement.findings);
  const { project } = settlement.plan;
  const outcome = await attempt(async () => {
    const recovered = await recover(project.tree.root);
    const backup = await writeProject(project, "update", settlement.changes);
    return { ...resultOf([...recovered, ...settlement.findings]), backup };
  });
  return outcome instanceof Refusal ? resultOf(outcome.findings) : outcome;
}

/** As `anamnesis check`. */
export async function checkProject(
  options: { readonly projectRoot?: string; readonly strict?: boolean } = {},
): Promise<Result> {
  return resultOf(await collectFindings(() => checkWorkTree(options)));
}

export type DocumentType =
  | "agentfile"
  | "fragment"
  | "lock"
  | "deepschema"
  | "intent-dna"
  | "bindings"
  | "aif-config"
  | "manifest-lock"
  | "source-map"
  | "feature-brief"
  | "context-pack"
  | "change-request"
  | "technical-debt"
  | "agent-skill";

/** Validates one document by itself. `path` is for the findings, and says which folder a skill is in. */
export function validateDocument(input: {
  readonly type: DocumentType;
  readonly source: string | Uint8Array;
  readonly path?: string;
  /** As the flags of `anamnesis validate`. */
  readonly strict?: boolean;
  readonly skillPolicy?: "open-format" | "catalog";
}): Result {
  const kind = KINDS.get(input.type);
  if (!kind) return resultOf([error("usage", `\`type\` must be one of ${[...KINDS.keys()].join(", ")}.`)]);
  try {
    return resultOf(kind.alone(input.path ?? input.type, Buffer.from(input.source), input));
  } catch (thrown) {
    if (thrown instanceof Refusal) return resultOf(thrown.findings);
    throw thrown;
  }
}
