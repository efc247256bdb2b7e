import { warning, type Finding } from "../../findings/finding.js";
import { command, formatWays, joinWords } from "../../findings/wording.js";
import { locateUnit } from "../check/drift.js";
import type { Unit } from "../state/read-state.js";
import { carryEdits, differsFrom, isServer } from "./carry.js";

/** The first copy whose edit some other lacks, unless `keep --here` has said that this is meant. */
function findAhead(copies: readonly Unit[]): Unit | undefined {
  const all = carryEdits(copies, { named: new Set(copies.map(({ id }) => id)) });
  if (all.clash) return all.clash.first.unit;
  const behind = copies.filter((unit) => differsFrom(all, unit));
  if (behind.length === 0) return all.unfit[0];
  const edited = copies.filter((unit) => unit.record?.kept !== undefined || (unit.record?.added && unit.ours));
  return edited.find((unit) => !behind.includes(unit)) ?? edited[0];
}

/** A warning for each group of copies that say different things, although nothing in them is drift. */
export function reportDifferences(groups: readonly (readonly Unit[])[]): Finding[] {
  return groups.flatMap((copies) => {
    const ahead = findAhead(copies);
    if (!ahead) return [];
    const others = joinWords(copies.filter((unit) => unit !== ahead).map(({ id }) => id));
    const hint = formatWays(
      ["carry it to the others", command("keep", ahead.id, ...(isServer(ahead) ? ["--trust"] : []))],
      ["let them differ", command("keep", "--here", ahead.id)],
    );
    const what = ahead.record?.added && ahead.record.kept === undefined ? "This new file" : "The edit here";
    return [warning("copies-differ", `${what} has not reached ${others}.`, { ...locateUnit(ahead), hint })];
  });
}
