import type { Finding } from "../../findings/finding.js";
import type { Override } from "../../sources/agentfile/overrides.js";
import { groupCopies } from "../copies/groups.js";
import type { ProjectState, Unit } from "../state/read-state.js";
import { classifyUnit } from "./drift.js";

/** `copies-differ`, for the groups in which nothing is drift. The translation between forms is loaded only if one has an edit. */
export async function findDifferingCopies(state: ProjectState, overrides: readonly Override[]): Promise<Finding[]> {
  const hasEdit = ({ record }: Unit) => record?.kept !== undefined || record?.added === true;
  if (![...state.units.values()].some(hasEdit)) return [];
  const isNoDrift = (unit: Unit) => ["clean", "kept", "withheld"].includes(classifyUnit(unit, overrides));
  const { takesPart } = await import("../copies/carry.js");
  const groups = groupCopies(
    [...state.units.values()].filter((unit) => takesPart(unit, overrides) && unit.record?.apart !== "here"),
  );
  const { reportDifferences } = await import("../copies/differences.js");
  return reportDifferences(groups.filter((copies) => copies.some(hasEdit) && copies.every(isNoDrift)));
}
