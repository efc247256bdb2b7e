import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../../findings/finding.js";
import type { ValueEdit } from "../../io/documents/value-edits.js";
import { asSet, orAbsent } from "../../io/documents/values.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import type { FileChange } from "../../io/tree/overlay.js";
import type { Tree } from "../../io/tree/tree.js";
import { editAgentfile } from "../../sources/agentfile/edit.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { isDerived } from "../render/requests.js";
import {
  groupByScope,
  listInstalled,
  requestKey,
  type InstalledFragment,
  type InstalledScopes,
} from "../state/lock.js";
import { planProject, type Plan } from "../update.js";
import { toFileChanges } from "../write/file-changes.js";
import { sourceChanges } from "./derived-sources.js";
import { reportUnit } from "./findings.js";
import { resolveUnit, type Choices, type ResolvedUnit } from "./resolve-unit.js";

export interface Outcome {
  readonly steps: readonly ResolvedUnit[];
  /** The fragments that a conflict or a skip holds back whole. */
  readonly blockedFragments: ReadonlySet<string>;
}

/** A plan with its choices made: all that a run will write and say. */
export interface ResolvedPlan extends Outcome {
  readonly plan: Plan;
  readonly changes: readonly FileChange[];
  readonly findings: readonly Finding[];
}

const fragmentsOf = ({ planned: { owner, unit } }: ResolvedUnit) => [
  owner.fragment,
  unit.record?.fragment ?? owner.fragment,
];

export const isBlocked = (step: ResolvedUnit, held: ReadonlySet<string>): boolean =>
  fragmentsOf(step).some((id) => held.has(id));

export const outcomeOf = (plan: Plan, choices: Choices): Outcome =>
  holdBack(plan.units.map((unit) => resolveUnit(unit, choices)));

/** Takes the update out of every step whose fragment is held back, and of a leftover whose replacement is withheld. */
export function holdBack(steps: readonly ResolvedUnit[]): Outcome {
  const held = new Set(steps.filter(({ blocks }) => blocks).flatMap(fragmentsOf));
  const incomplete = new Set(steps.filter(({ action }) => action === "withheld").flatMap(fragmentsOf));
  function settled(step: ResolvedUnit): ResolvedUnit {
    if (step.planned.isSuperseded && isBlocked(step, incomplete))
      return { planned: step.planned, action: "none", text: step.planned.unit.ours?.text };
    return isBlocked(step, held) ? { ...step, update: undefined } : step;
  }
  return { blockedFragments: held, steps: steps.map(settled) };
}

function nextScopes({ renderings, claims, survey, options }: Plan, held: ReadonlySet<string>): InstalledScopes {
  const listed = renderings.flatMap(({ request: use, installed: locked, fresh }): InstalledFragment[] => {
    if (isDerived(use) && fresh?.units.length === 0 && !held.has(use.id)) return [];
    const next = fresh && !held.has(use.id) ? fresh.entry : locked;
    const joined = (name: "yieldsTo" | "reliesOn") =>
      orAbsent(Object.entries({ ...next?.[name], ...asSet(claims[name].get(requestKey(use)) ?? []) }));
    const entry = held.has(use.id)
      ? next
      : next && { ...next, yieldsTo: joined("yieldsTo"), reliesOn: joined("reliesOn") };
    return entry ? [{ scope: use.scope, id: use.id, record: entry }] : [];
  });
  const wanted = new Set(renderings.map(({ request: use }) => requestKey(use)));
  const leaves = (installed: InstalledFragment) => !held.has(installed.id) && (options.only?.(installed) ?? true);
  const lingering = listInstalled(survey.lock).filter(
    (installed) => !wanted.has(requestKey(installed)) && !leaves(installed),
  );
  return groupByScope([...listed, ...lingering]);
}

export async function toAgentfileChanges(tree: Tree, { file, text }: Agentfile): Promise<FileChange[]> {
  const bytes = Buffer.from(text);
  return (await tree.read(file, DOCUMENT_BYTES))?.equals(bytes) ? [] : [{ path: file, bytes }];
}

export async function settle(hoped: Plan, choices: Choices): Promise<ResolvedPlan> {
  const first = outcomeOf(hoped, choices);
  // A source that is withheld, skipped or settled by hand is not the one from which units were derived.
  const assumed = sourceChanges(first.steps);
  const isAsHoped = isDeepStrictEqual(assumed, hoped.options.assumed);
  const plan = isAsHoped ? hoped : await planProject(hoped.project, { ...hoped.options, assumed });
  const outcome = isAsHoped ? first : outcomeOf(plan, choices);
  const { steps, blockedFragments: held } = outcome;
  const bumps = plan.renderings.flatMap(({ request: use, fresh }): ValueEdit[] =>
    fresh && fresh.entry.version !== use.version && !held.has(use.id)
      ? [{ kind: "set", path: [...use.at, "version"], value: fresh.entry.version }]
      : [],
  );
  const changes = [
    ...(await toAgentfileChanges(plan.project.tree, editAgentfile(plan.project.agentfile, ...bumps))),
    ...(await toFileChanges(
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
    findings: [...plan.findings, ...steps.flatMap((step) => reportUnit(step, plan))],
  };
}
