import { isDeepStrictEqual } from "node:util";
import { editAgentfile } from "../../sources/agentfile/edit.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import type { ValueEdit } from "../../io/documents/value-edits.js";
import { asSet, orAbsent } from "../../io/documents/values.js";
import type { Finding } from "../../findings/finding.js";
import { isDerived } from "../render/requests.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import type { FileChange } from "../../io/tree/overlay.js";
import type { Tree } from "../../io/tree/tree.js";
import { sourceChanges } from "./derived-sources.js";
import { fileChanges } from "../write/file-changes.js";
import { type Installed, installedIn, keyOfUse, type LockedScopes, scopesOfInstalled } from "../state/lock.js";
import { type Plan, planProject } from "../update.js";
import { stepFindings } from "./findings.js";
import { type Choices, type Step, stepFor } from "./resolve-unit.js";

export interface Outcome {
  readonly steps: readonly Step[];
  /** The fragments that a conflict or a skip holds back whole. */
  readonly held: ReadonlySet<string>;
}

/** A plan with its choices made: all that a run will write and say. */
export interface Settlement extends Outcome {
  readonly plan: Plan;
  readonly changes: readonly FileChange[];
  readonly findings: readonly Finding[];
}

const fragmentsOf = ({ plan: { owner, unit } }: Step) => [owner.fragment, unit.record?.fragment ?? owner.fragment];

export const isHeld = (step: Step, held: ReadonlySet<string>): boolean => fragmentsOf(step).some((id) => held.has(id));

export const outcomeOf = (plan: Plan, choices: Choices): Outcome =>
  holdBack(plan.units.map((unit) => stepFor(unit, choices)));

/** Takes the update out of every step whose fragment is held back, and of a leftover whose replacement is withheld. */
export function holdBack(steps: readonly Step[]): Outcome {
  const held = new Set(steps.filter(({ blocks }) => blocks).flatMap(fragmentsOf));
  const incomplete = new Set(steps.filter(({ action }) => action === "withheld").flatMap(fragmentsOf));
  function settled(step: Step): Step {
    if (step.plan.isSuperseded && isHeld(step, incomplete))
      return { plan: step.plan, action: "none", text: step.plan.unit.ours?.text };
    return isHeld(step, held) ? { ...step, update: undefined } : step;
  }
  return { held, steps: steps.map(settled) };
}

function nextScopes({ renderings, claims, survey, options }: Plan, held: ReadonlySet<string>): LockedScopes {
  const listed = renderings.flatMap(({ use, locked, fresh }): Installed[] => {
    if (isDerived(use) && fresh?.units.length === 0 && !held.has(use.id)) return [];
    const next = fresh && !held.has(use.id) ? fresh.entry : locked;
    const joined = (name: "yieldsTo" | "reliesOn") =>
      orAbsent(Object.entries({ ...next?.[name], ...asSet(claims[name].get(keyOfUse(use)) ?? []) }));
    const entry = held.has(use.id)
      ? next
      : next && { ...next, yieldsTo: joined("yieldsTo"), reliesOn: joined("reliesOn") };
    return entry ? [{ scope: use.scope, id: use.id, locked: entry }] : [];
  });
  const wanted = new Set(renderings.map(({ use }) => keyOfUse(use)));
  const leaves = (installed: Installed) => !held.has(installed.id) && (options.only?.(installed) ?? true);
  const lingering = installedIn(survey.lock).filter(
    (installed) => !wanted.has(keyOfUse(installed)) && !leaves(installed),
  );
  return scopesOfInstalled([...listed, ...lingering]);
}

export async function agentfileChanges(tree: Tree, { file, text }: Agentfile): Promise<FileChange[]> {
  const bytes = Buffer.from(text);
  return (await tree.read(file, DOCUMENT_BYTES))?.equals(bytes) ? [] : [{ path: file, bytes }];
}

export async function settle(hoped: Plan, choices: Choices): Promise<Settlement> {
  const first = outcomeOf(hoped, choices);
  // A source that is withheld, skipped or settled by hand is not the one from which units were derived.
  const assumed = sourceChanges(first.steps);
  const isAsHoped = isDeepStrictEqual(assumed, hoped.options.assumed);
  const plan = isAsHoped ? hoped : await planProject(hoped.project, { ...hoped.options, assumed });
  const outcome = isAsHoped ? first : outcomeOf(plan, choices);
  const { steps, held } = outcome;
  const bumps = plan.renderings.flatMap(({ use, fresh }): ValueEdit[] =>
    fresh && fresh.entry.version !== use.version && !held.has(use.id)
      ? [{ kind: "set", path: [...use.at, "version"], value: fresh.entry.version }]
      : [],
  );
  const changes = [
    ...(await agentfileChanges(plan.project.tree, editAgentfile(plan.project.agentfile, ...bumps))),
    ...(await fileChanges(
      plan.survey,
      steps.flatMap(({ update }) => update ?? []),
      {
        scopes: nextScopes(plan, held),
        pins: plan.pins,
        order: [...plan.claims.byUnit.keys()],
        personalHosts: plan.personalHosts,
      },
    )),
  ];
  return {
    ...outcome,
    plan,
    changes,
    findings: [...plan.findings, ...steps.flatMap((step) => stepFindings(step, plan))],
  };
}
