import { error, warning, type Finding, type Place } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { ORIGINAL_MANIFEST } from "../../io/tree/layout.js";
import { isFrozen, type Override } from "../../sources/agentfile/overrides.js";
import { MANIFEST } from "../../sources/library/libraries.js";
import { unitId } from "../../units/format.js";
import { holdsEntries } from "../../units/formats.js";
import { areAlike, baseHash, diffEdit, KEPT_DELETION, keptHash } from "../state/fingerprints.js";
import { getEditBase, type ProjectState, type Unit } from "../state/read-state.js";

export type UnitState = "clean" | "edited" | "kept" | "missing" | "conflict" | "locked" | "orphaned" | "withheld";

/** How ours stands to base, for a unit that the lock has. */
export function classifyUnit(unit: Unit, overrides: readonly Override[]): UnitState {
  const { address, record, base, ours } = unit;
  if (ours?.conflictLine !== undefined && record?.base !== undefined) return "conflict";
  if (record?.orphaned) return "orphaned";
  if (record?.base === undefined) return "withheld";
  // The base itself is checked against the lock's hash, so where it is at hand there is no need to hash ours.
  const isUnedited = ours && (ours.text === base?.text || baseHash(ours.text) === record.base);
  if (isUnedited) return record.withheld ? "withheld" : "clean";
  if (isFrozen(overrides, address)) return "locked";
  if (!ours) return record.kept === KEPT_DELETION ? "kept" : record.withheld ? "withheld" : "missing";
  const editBase = getEditBase(unit);
  return editBase !== undefined && record.kept === keptHash(editBase, ours.text) ? "kept" : "edited";
}

export const describeUnit = ({ address: { key, format } }: Unit, article = "the"): string =>
  key === ""
    ? `${article} ${format === "link" ? "link" : "file"}`
    : `${article} ${key} ${format === "markdown" ? "region" : "entry"}`;

/** Why nothing updates a unit, and what would change that. */
export const explainOrphan = ({ record }: Unit): { cause: string; revival?: string } =>
  record?.inherited
    ? { cause: "the original anamnesis wrote it, and nothing replaces it" }
    : { cause: "its adapter is switched off", revival: "switch the adapter on again" };

export const locateUnit = ({ id, address, ours }: Unit): Place => ({ file: address.file, line: ours?.line, unit: id });

export function describeEdit(base: string, ours: string | undefined): string {
  if (ours === undefined) return "deleted";
  const { added, removed } = diffEdit(base, ours);
  return `+${added.length} -${removed.length}`;
}

export function reportConflictMarkers(unit: Unit): Finding {
  return error("conflict-markers", `${describeUnit(unit, "The")} holds conflict markers.`, {
    ...locateUnit(unit),
    line: unit.ours?.conflictLine,
    hint: formatWays(
      ["settle them, then", unit.record ? command("keep", unit.id) : command("update", "--apply")],
      ...(unit.record ? [["or discard every edit in it", command("restore", unit.id)] as const] : []),
    ),
  });
}

/** What `check` says of a unit. A kept edit is a finding only when `strict`. */
export function reportDrift(unit: Unit, state: UnitState, strict = false): Finding | undefined {
  const { id, base, ours } = unit;
  const keep = command("keep", id);
  const restore = command("restore", id);
  // A whole file has no base beside it until its edit is kept.
  const noBase = unit.address.format === "file" ? "" : " (its base is lost)";
  const size = () => (base ? ` (${describeEdit(base.text, ours?.text)})` : noBase);
  switch (state) {
    case "conflict":
      return reportConflictMarkers(unit);
    case "missing":
      return error("missing", `${describeUnit(unit, "The")} is gone.`, {
        ...locateUnit(unit),
        hint: formatWays(["bring it back", restore], ["leave it out", keep]),
      });
    case "edited":
      return error("edited", `${describeUnit(unit, "The")} differs from its fragment${size()}.`, {
        ...locateUnit(unit),
        hint: formatWays(["keep it", keep], ["discard it", restore]),
      });
    case "kept":
      return strict
        ? error("kept", `${describeUnit(unit, "The")} has a kept edit${size()}.`, {
            ...locateUnit(unit),
            hint: formatWays(["discard it", restore]),
          })
        : undefined;
    default:
      return undefined;
  }
}

/** Regions that the lock does not have and nothing renders. */
export function findUnknownRegions(state: ProjectState, overrides: readonly Override[]): Finding[] {
  return [...state.files].flatMap(([file, { format, units }]) =>
    [...units].flatMap(([key, found]) => {
      const unit = unitId({ file, key });
      if (format !== "markdown" || state.units.has(unit) || isFrozen(overrides, { format, file, key })) return [];
      const hint = "Delete its two markers to make the text your own, or add the fragment that writes it.";
      return [
        warning("unknown-region", `No fragment writes the ${key} region, so it is left alone.`, {
          file,
          line: found.line,
          unit,
          hint,
        }),
      ];
    }),
  );
}

/** Whether a unit has an edit that could go into its fragment's source. */
export const isPromotable = ({ address, record, base, ours }: Unit): boolean =>
  base !== undefined &&
  ours !== undefined &&
  !areAlike(base.text, ours.text) &&
  !holdsEntries(address.format) &&
  record !== undefined &&
  ![MANIFEST, ORIGINAL_MANIFEST, "Agentfile"].includes(record.source);
