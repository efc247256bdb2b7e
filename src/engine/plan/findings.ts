import { error, info, warning, type Finding } from "../../findings/finding.js";
import { command, formatWays, pluralise } from "../../findings/wording.js";
import { holdsEntries } from "../../units/formats.js";
import { isConflict } from "../../units/merge/three-way.js";
import {
  conflictMarkersFinding,
  describeEdit,
  describeUnit,
  isPromotable,
  locateUnit,
  whyOrphaned,
} from "../check/drift.js";
import { isBaseLost } from "../state/read-state.js";
import type { Plan } from "../update.js";
import type { PlannedUnit } from "./plan.js";
import type { ResolvedUnit } from "./resolve-unit.js";

function unsettled({ unit, owner, conflict }: PlannedUnit, { updateCommand }: Plan, wasChosen: boolean): Finding {
  if (conflict?.kind === "markers") return conflictMarkersFinding(unit);
  const takesMarkers = !conflict?.isBinary && !holdsEntries(unit.address.format);
  const settleWith = (side: string) => updateCommand(owner.fragment, "--on-conflict", side);
  const hint = formatWays(
    ["choose in a terminal", updateCommand()],
    ["keep your lines", settleWith("ours")],
    ["take the library's", settleWith("theirs")],
    ...(takesMarkers ? [["edit by hand", settleWith("markers")] as const] : []),
  );
  const places = pluralise(conflict?.hunks.filter(isConflict).length ?? 0, "place");
  const cause =
    conflict?.kind === "three-way"
      ? `You and the library both changed ${describeUnit(unit)}, in ${places}.`
      : `${describeUnit(unit, "The")} differs from its fragment in ${places}, and ${isBaseLost(unit) ? "its base is lost" : "anamnesis has no record of writing it"}.`;
  const snag = !wasChosen
    ? ""
    : takesMarkers
      ? " The choice would leave a code fence open."
      : " Markers would break this file, so take a side.";
  return error("conflict", `${cause}${snag} ${owner.fragment} is held back.`, { ...locateUnit(unit), hint });
}

/** What the user should hear about one step. */
export function reportUnit(step: ResolvedUnit, plan: Plan): Finding[] {
  const { unit, owner, theirs, doubts = [] } = step.planned;
  const place = locateUnit(unit);
  if (step.blocks && step.action === "conflict")
    return [unsettled(step.planned, plan, (step.choice?.kind ?? "skip") !== "skip")];
  if (step.blocks)
    return [info("skipped", `You skipped ${describeUnit(unit)}, so ${owner.fragment} stays as it is.`, place)];
  if (!step.update) return [];

  if (step.choice?.kind === "markers") {
    const hint = `Settle them in your editor, then run: ${command("keep", unit.id)}`;
    return [error("conflict-markers", `${describeUnit(unit, "The")} now holds conflict markers.`, { ...place, hint })];
  }
  switch (step.action) {
    case "release":
      return [
        warning(
          "released",
          `${owner.fragment} no longer writes ${describeUnit(unit)}. You edited it, so the text stays as your own.`,
          {
            ...place,
            hint: step.planned.isSuperseded
              ? "Its replacement is written too. Move your edit there, and take this out."
              : undefined,
          },
        ),
      ];
    case "withheld": {
      const allow = plan.updateCommand("--allow-exec-adapters");
      const hint = formatWays(["read", allow.replace(" --apply", "")], ["write", allow]);
      return [
        warning("withheld", `${describeUnit(unit, "The")} can run code, so it is not written without your consent.`, {
          ...place,
          hint,
        }),
      ];
    }
    case "orphaned": {
      const revival = unit.record?.inherited ? [] : [["get updates", "switch the adapter on again"] as const];
      const hint = formatWays(["clear it", command("doctor")], ...revival);
      return [
        warning("orphaned", `${describeUnit(unit, "The")} gets no updates: ${whyOrphaned(unit)}.`, { ...place, hint }),
      ];
    }
    case "keep": {
      if (!theirs || step.update.record?.kept === unit.record?.kept) return [];
      const message = `Your edit to ${describeUnit(unit)} (${describeEdit(theirs.text, step.text)}) is kept.`;
      const promotion = isPromotable(unit) ? [["promote it", command("promote", unit.id)] as const] : [];
      return [
        info("kept", message, {
          ...place,
          hint: formatWays(["discard it", command("restore", unit.id)], ...promotion),
        }),
      ];
    }
    default:
      return (step.choice ? [] : doubts).map(({ kind, line }) => {
        const shown = line.trim().length > 60 ? `${line.trim().slice(0, 59)}…` : line.trim();
        const cause =
          kind === "doubled"
            ? "both sides added it, so it is there twice"
            : "one side deleted it and the other moved it, so it stays";
        return warning(`merge-${kind}-line`, `Check the line "${shown}": ${cause}.`, place);
      });
  }
}
