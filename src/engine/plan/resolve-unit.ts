import { HAS_EXECUTABLE_BIT } from "../../io/tree/overlay.js";
import type { Content, UnitEdit } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";
import { joinHunks, withConflictMarkers } from "../../units/merge/three-way.js";
import { baseHash, keptHash } from "../state/fingerprints.js";
import type { UnitRecord } from "../state/lock-file.js";
import type { Unit } from "../state/read-state.js";
import { fitsFormat, type PlannedUnit } from "./plan-unit.js";

/** What a person, or a flag, chose for one unit. */
export type Choice =
  /** Leave the unit, and so its fragment, as it is. */
  | { readonly kind: "skip" }
  /** Take one side for the conflicting hunks alone. */
  | { readonly kind: "ours" | "theirs" | "markers" }
  /** Take theirs, which was made from this very unit. So it is no conflict. */
  | { readonly kind: "adopt" }
  | { readonly kind: "text"; readonly text: string }
  /** Let a deleted unit stay deleted, or delete one that would be released. */
  | { readonly kind: "delete" };

/** One unit's next state. */
export interface UnitUpdate {
  readonly unit: Unit;
  /** What to do in its file. */
  readonly edit?: UnitEdit;
  readonly base: Content | undefined;
  /** Undefined takes the unit out of the lock. */
  readonly record: UnitRecord | undefined;
}

/** What happens to one unit once the choices are in. */
export interface ResolvedUnit {
  readonly planned: PlannedUnit;
  readonly action: PlannedUnit["action"] | "withheld";
  readonly choice?: Choice;
  /** The unit's text afterwards. */
  readonly text: string | undefined;
  /** Absent if the unit, its base and its record all stay. */
  readonly update?: UnitUpdate;
  /** The unit is unresolved or skipped, and so blocks its whole fragment. */
  readonly blocks?: boolean;
}

type Outcome = Partial<Omit<ResolvedUnit, "planned" | "choice">>;

function identify({ unit: { address }, owner }: PlannedUnit): UnitRecord {
  return {
    file: address.file,
    host: address.format,
    fragment: owner.fragment,
    scope: owner.scope,
    source: owner.source,
  };
}

/** `theirs` becomes the base, and `text` is what the file holds. What they differ by is a kept edit, unless `isKept` is off. */
function advance(planned: PlannedUnit, theirs: Content, text: string | undefined, isKept = true): Outcome {
  const { unit, action } = planned;
  const changes = text !== undefined && (text !== unit.ours?.text || theirs.label !== unit.ours.label);
  const edit: UnitEdit | undefined = changes ? { kind: "write", content: { ...theirs, text } } : undefined;
  const record = identify(planned);
  record.base = baseHash(theirs.text);
  record.kept = isKept ? keptHash(theirs.text, text) : undefined;
  // Where a source cannot show the bit, the lock keeps what a teammate saw.
  record.executable = theirs.executable || (HAS_EXECUTABLE_BIT ? undefined : unit.record?.executable);
  return {
    action: action === "none" && changes ? "update" : action,
    text,
    update: { unit, edit, base: theirs, record },
  };
}

/** Takes a unit out of the lock. */
export const dropUnit = (unit: Unit, kind?: "remove" | "release"): UnitUpdate => ({
  unit,
  edit: kind && { kind },
  base: undefined,
  record: undefined,
});

function withhold(planned: PlannedUnit): Outcome {
  const { unit } = planned;
  const { record, base, ours } = unit;
  const kept = base && ours ? keptHash(base.text, ours.text) : record?.kept;
  const next: UnitRecord = { ...record, ...identify(planned), kept, orphaned: undefined, withheld: true };
  return { action: "withheld", update: { unit, base, record: next } };
}

/** The text that a choice gives for a conflict. Undefined if the unit's file could not hold it. */
function applyChoice({ unit, conflict, theirs }: PlannedUnit, choice: Choice): string | undefined {
  const { format } = unit.address;
  const hunks = conflict?.hunks ?? [];
  if (conflict?.isBinary) {
    if (choice.kind === "text") return [unit.ours?.text, theirs?.text].find((side) => side === choice.text);
    return choice.kind === "ours" ? unit.ours?.text : choice.kind === "theirs" ? theirs?.text : undefined;
  }
  if (choice.kind === "markers") {
    // Markers that cut through a code fence could hide the region's end. Each whole side is sound by itself.
    const whole = { base: unit.base?.text ?? "", ours: unit.ours?.text ?? "", theirs: theirs?.text ?? "" };
    return [withConflictMarkers(hunks), withConflictMarkers([whole])].find((text) => fitsFormat(format, text));
  }
  const side = choice.kind === "ours" ? "ours" : "theirs";
  const text = FILE_FORMATS[format].normalise(
    choice.kind === "text" ? choice.text : joinHunks(hunks, (hunk) => hunk[side]),
  );
  return fitsFormat(format, text) && FILE_FORMATS[format].conflictLine(text) === undefined ? text : undefined;
}

function resolveConflict(planned: PlannedUnit, choice: Choice | undefined): Outcome {
  const { unit, theirs, conflict } = planned;
  const { record, base } = unit;
  const text = choice && applyChoice(planned, choice);
  if (text === undefined) return { blocks: true };
  const takesInTheirs = theirs && (conflict?.kind !== "markers" || (base ?? theirs).text === theirs.text);
  if (takesInTheirs) return advance(planned, theirs, text, choice?.kind !== "markers");
  // Resolving old markers says nothing about the library's newer change, so the base stays for the next update.
  const next = base && record ? { ...record, kept: keptHash(base.text, text) } : record;
  return { text, update: { unit, edit: { kind: "write", content: { text } }, base, record: next } };
}

/** The first line that fits decides. */
function findOutcome(planned: PlannedUnit, choice: Choice | undefined, hasConsent: boolean): Outcome {
  const { unit, theirs, action } = planned;
  const { record, base, ours } = unit;
  const deletes = choice?.kind === "delete";
  if (choice?.kind === "skip") return { blocks: true };
  if (planned.isFrozen) return {};
  if (action === "orphaned") return { update: { unit, base, record: record && { ...record, orphaned: true } } };
  if (action === "restore" && theirs && deletes) return { ...advance(planned, theirs, undefined), action: "keep" };
  if (planned.needsConsent && !hasConsent) return withhold(planned);
  if (action === "remove" || (!theirs && deletes))
    return { action: "remove", text: undefined, update: dropUnit(unit, "remove") };
  if (action === "release") return { update: dropUnit(unit, "release") };
  if (theirs && choice?.kind === "adopt") return { ...advance(planned, theirs, theirs.text), action: "update" };
  if (action === "conflict" || choice?.kind === "text") return resolveConflict(planned, choice);
  return theirs ? advance(planned, theirs, planned.result ?? ours?.text) : { update: dropUnit(unit) };
}

export const resolveUnit = (planned: PlannedUnit, choice: Choice | undefined, hasConsent: boolean): ResolvedUnit => ({
  planned,
  action: planned.action,
  choice,
  text: planned.unit.ours?.text,
  ...findOutcome(planned, choice, hasConsent),
});
