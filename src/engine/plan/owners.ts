import { groupBy } from "../../io/documents/lists.js";
import { warning, type Finding } from "../../findings/finding.js";
import { unitId } from "../../units/format.js";
import type { RenderedUnit } from "../render/unit.js";
import type { Use } from "../render/requests.js";
import { keyOfUse } from "../state/lock.js";
import type { Records } from "../state/locks.js";
import type { Rendering } from "../render/render.js";

/** A fragment's claim to a unit. One that stays as it is claims what the lock gives it, and renders nothing. */
export interface Claim {
  readonly use: Use;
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
export function settleClaims(renderings: readonly Rendering[], records: Records): Claims {
  const held = groupBy(records.units, ([, { record }]) => keyOfUse({ scope: record.scope, id: record.fragment }));
  const byUnit = new Map<string, Claim>();
  const [yieldsTo, reliesOn] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  const findings: Finding[] = [];

  for (const { use, fresh } of renderings) {
    const claims: [string, Claim][] = fresh
      ? fresh.units.map((rendered) => [unitId(rendered.address), { use, rendered }])
      : (held.get(keyOfUse(use)) ?? []).map(([id]) => [id, { use }]);
    for (const [id, claim] of claims) {
      const earlier = byUnit.get(id);
      if (earlier && claim.rendered?.disabled) continue;
      if (earlier && !earlier.rendered?.disabled && (earlier.rendered ?? claim.rendered)?.isSetting) {
        if (earlier.use.id !== use.id)
          reliesOn.set(keyOfUse(use), new Set(reliesOn.get(keyOfUse(use))).add(earlier.use.id));
        continue;
      }
      byUnit.set(id, claim);
      if (!earlier || earlier.rendered?.disabled) continue;

      const isSameFragment = earlier.use.id === use.id;
      if (!isSameFragment)
        yieldsTo.set(keyOfUse(earlier.use), new Set(yieldsTo.get(keyOfUse(earlier.use))).add(use.id));
      const differs =
        earlier.rendered && claim.rendered ? earlier.rendered.content.text !== claim.rendered.content.text : false;
      if (isSameFragment ? !differs : !earlier.rendered && !claim.rendered) continue;
      const [loser, winner] = [earlier.use, use].map((each) =>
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
