import { warning, type Finding } from "../../findings/finding.js";
import { groupBy } from "../../io/documents/lists.js";
import { unitId } from "../../units/format.js";
import type { Rendering } from "../render/render.js";
import type { FragmentRequest } from "../render/requests.js";
import type { RenderedUnit } from "../render/unit.js";
import { requestKey } from "../state/lock.js";
import type { Locks } from "../state/read-locks.js";

/** A fragment's claim to a unit. One that stays as it is claims what the lock gives it, and renders nothing. */
export interface Claim {
  readonly request: FragmentRequest;
  readonly rendered?: RenderedUnit;
}

export interface Claims {
  /** The winning claim to each unit, in Agentfile order. */
  readonly byUnit: ReadonlyMap<string, Claim>;
  /** For each use that lost a clash, by `keyOfUse`, the fragments that it lost to. */
  readonly yieldsTo: ReadonlyMap<string, ReadonlySet<string>>;
  /** For each use that needs a setting which an earlier fragment writes, that fragment. */
  readonly reliesOn: ReadonlyMap<string, ReadonlySet<string>>;
  readonly findings: readonly Finding[];
}

/** A later fragment wins a clash. */
export function assignOwners(renderings: readonly Rendering[], records: Locks): Claims {
  const held = groupBy(records.units, ([, { record }]) => requestKey({ scope: record.scope, id: record.fragment }));
  const byUnit = new Map<string, Claim>();
  const yieldsTo = new Map<string, Set<string>>();
  const reliesOn = new Map<string, Set<string>>();
  const findings: Finding[] = [];

  for (const { request: use, fresh } of renderings) {
    const claims: [string, Claim][] = fresh
      ? fresh.units.map((rendered) => [unitId(rendered.address), { request: use, rendered }])
      : (held.get(requestKey(use)) ?? []).map(([id]) => [id, { request: use }]);
    for (const [id, claim] of claims) {
      const earlier = byUnit.get(id);
      if (earlier && claim.rendered?.disabled) continue;
      if (earlier && !earlier.rendered?.disabled && (earlier.rendered ?? claim.rendered)?.isSetting) {
        if (earlier.request.id !== use.id)
          reliesOn.set(requestKey(use), new Set(reliesOn.get(requestKey(use))).add(earlier.request.id));
        continue;
      }
      byUnit.set(id, claim);
      if (!earlier || earlier.rendered?.disabled) continue;

      const isSameFragment = earlier.request.id === use.id;
      if (!isSameFragment)
        yieldsTo.set(requestKey(earlier.request), new Set(yieldsTo.get(requestKey(earlier.request))).add(use.id));
      const differs =
        earlier.rendered && claim.rendered ? earlier.rendered.content.text !== claim.rendered.content.text : false;
      if (isSameFragment ? !differs : !earlier.rendered && !claim.rendered) continue;
      const [loser, winner] = [earlier.request, use].map((each) =>
        isSameFragment ? `${each.id} in ${each.scope}` : each.id,
      );
      const message = `Both ${loser} and ${winner} write this unit. The later one, ${winner}, wins.`;
      findings.push(
        warning("fragment-clash", message, { unit: id, hint: "Reorder them in the Agentfile to change that." }),
      );
    }
  }
  return { byUnit, yieldsTo, reliesOn, findings };
}
