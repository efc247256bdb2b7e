import { compareEntries } from "../../units/entry-text.js";
import type { Content, FormatName } from "../../units/format.js";
import { FILE_FORMATS, holdsEntries } from "../../units/formats.js";
import { doubtsAbout, type Doubt } from "../../units/merge/doubts.js";
import { cleanText, compareLines, type Hunk } from "../../units/merge/three-way.js";
import { canRunCode } from "../render/consent.js";
import { KEPT_DELETION } from "../state/fingerprints.js";
import { isBaseLost, type Unit } from "../state/read-state.js";
import { decide, type Action } from "./decide.js";
import type { Claim } from "./owners.js";

export interface Conflict {
  /** `two-way` has no base to go by. `markers` is a unit that already holds conflict markers. */
  readonly kind: "three-way" | "two-way" | "markers";
  readonly hunks: readonly Hunk[];
  /** It can be settled only by taking one side whole. */
  readonly isBinary?: boolean;
}

export interface PlannedUnit {
  readonly unit: Unit;
  /** The fragment that renders it now, or else the one that did. */
  readonly owner: { readonly scope: string; readonly fragment: string; readonly source: string };
  readonly theirs: Content | undefined;
  readonly action: Action | "orphaned";
  /** The text that the action writes. */
  readonly result?: string;
  readonly conflict?: Conflict;
  readonly doubts?: readonly Doubt[];
  /** Locked in the Agentfile and changed by hand, so it is left alone. */
  readonly isFrozen?: boolean;
  /** The action would create or change something that can run code. */
  readonly needsConsent?: boolean;
  /** The original anamnesis wrote it, and it goes only once all that its fragment now renders is written. */
  readonly isSuperseded?: boolean;
}

/** Whether a host could read `text` back as one unit. Two sound edits can still add up to an open code fence. */
export const fitsFormat = (host: FormatName, text: string): boolean => !FILE_FORMATS[host].flaw(text);

function combine(
  action: Action,
  unit: Unit,
  theirs: Content | undefined,
): Pick<PlannedUnit, "action" | "result" | "conflict" | "doubts"> {
  const sides = { base: unit.base?.text ?? "", ours: unit.ours?.text ?? "", theirs: theirs?.text ?? "" };
  if (action === "create" || action === "restore") return { action, result: sides.theirs };
  const isBinary = [unit.base, unit.ours, theirs].some((side) => side?.bytes);
  if (isBinary && action === "update") return { action, result: sides.theirs };
  if (isBinary && (action === "merge" || action === "conflict"))
    return { action: "conflict", conflict: { kind: unit.base ? "three-way" : "two-way", hunks: [sides], isBinary } };
  if (action === "conflict") {
    const hasMarkers = unit.ours?.conflictLine !== undefined;
    return {
      action,
      conflict: hasMarkers
        ? { kind: "markers", hunks: [sides] }
        : {
            kind: "two-way",
            hunks: holdsEntries(unit.address.format) ? compareEntries(sides) : compareLines(sides.ours, sides.theirs),
          },
    };
  }
  if (action !== "update" && action !== "merge") return { action };

  const hunks = FILE_FORMATS[unit.address.format].merge(sides);
  const text = cleanText(hunks);
  if (text === undefined) return { action: "conflict", conflict: { kind: "three-way", hunks } };
  if (!fitsFormat(unit.address.format, text))
    return { action: "conflict", conflict: { kind: "three-way", hunks: [sides] } };
  return {
    action,
    result: FILE_FORMATS[unit.address.format].normalise(text),
    doubts: action === "merge" ? doubtsAbout(text, sides) : [],
  };
}

/** Undefined for a unit that neither the lock nor a live claim makes ours. */
export function planUnit(unit: Unit, claim: Claim | undefined, locked: boolean): PlannedUnit | undefined {
  const { record, ours } = unit;
  const { rendered } = claim ?? {};
  const owner =
    claim && rendered ? { scope: claim.request.scope, fragment: claim.request.id, source: rendered.source } : record;
  if (!owner || (rendered?.disabled && !record)) return undefined;
  if (rendered?.isSetting && ours && record?.base === undefined) return undefined;
  if (rendered?.disabled) return { unit, owner, theirs: undefined, action: ours && record?.base ? "orphaned" : "none" };

  const theirs = rendered?.content;
  const base = isBaseLost(unit) ? "lost" : unit.base;
  const combined = combine(decide({ base, ours, theirs, deletionKept: record?.kept === KEPT_DELETION }), unit, theirs);
  const { action, conflict } = combined;
  const isEdited = ["keep", "merge", "restore", "conflict"].includes(action) && conflict?.kind !== "markers";
  if (locked && isEdited) return { unit, owner, theirs, action: "keep", isFrozen: true };
  const becomesExecutable =
    ours !== undefined && theirs?.executable === true && record?.base !== undefined && !record.executable;
  const writes =
    combined.result !== undefined || (conflict !== undefined && conflict.kind !== "markers") || becomesExecutable;
  return { unit, owner, theirs, ...combined, needsConsent: writes && canRunCode(unit.address.file) };
}
