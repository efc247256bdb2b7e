import type { UnitRecord } from "../../io/generated/lock.js";
import { HAS_EXECUTABLE_BIT } from "../../io/tree/overlay.js";
import type { Content } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";
import { withConflictMarkers } from "../../units/merge/conflict-markers.js";
import { joinHunks } from "../../units/merge/three-way.js";
import { baseHash, keptHash } from "../state/fingerprints.js";
import type { UnitUpdate } from "../write/file-changes.js";
import type { OnConflict } from "./on-conflict.js";
import { fitsFormat, type PlannedUnit } from "./plan.js";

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

export interface Choices {
  readonly byUnit: ReadonlyMap<string, Choice>;
  /** Whether a unit that can run code may be created or changed. */
  readonly allowed: (unit: string) => boolean;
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
  /** It is unsettled or skipped, and holds its fragment back. */
  readonly blocks?: boolean;
}

function chosenText({ unit, conflict, theirs }: PlannedUnit, choice: Choice): string | undefined {
  const host = FILE_FORMATS[unit.address.format];
  const hunks = conflict?.hunks ?? [];
  if (conflict?.isBinary) {
    const ours = unit.ours?.text;
    const library = theirs?.text;
    const text =
      choice.kind === "text" ? choice.text : choice.kind === "ours" ? ours : choice.kind === "theirs" && library;
    return [ours, library].find((side) => side === text);
  }
  if (choice.kind === "markers") {
    // Markers that cut through a code fence could hide the region's end. Each whole side is sound by itself.
    const whole = { base: unit.base?.text ?? "", ours: unit.ours?.text ?? "", theirs: theirs?.text ?? "" };
    return [withConflictMarkers(hunks), withConflictMarkers([whole])].find((text) =>
      fitsFormat(unit.address.format, text),
    );
  }
  const side = choice.kind === "ours" ? "ours" : "theirs";
  const text = host.normalise(choice.kind === "text" ? choice.text : joinHunks(hunks, (hunk) => hunk[side]));
  return fitsFormat(unit.address.format, text) && host.conflictLine(text) === undefined ? text : undefined;
}

export function resolveUnit(plan: PlannedUnit, { byUnit, allowed }: Choices): ResolvedUnit {
  const { unit, owner, theirs, action } = plan;
  const { record, base, ours } = unit;
  const choice = byUnit.get(unit.id);
  const stay: ResolvedUnit = { planned: plan, action, choice, text: ours?.text };
  const identity: UnitRecord = {
    file: unit.address.file,
    host: unit.address.format,
    fragment: owner.fragment,
    scope: owner.scope,
    source: owner.source,
  };

  /** Theirs becomes the base, and `text` is what the file holds. */
  function advance(next: Content, text: string | undefined, isKept = true): ResolvedUnit {
    const kept = isKept ? keptHash(next.text, text) : undefined;
    const changes = text !== undefined && (text !== ours?.text || next.label !== ours.label);
    const edit = changes ? ({ kind: "write", content: { ...next, text } } as const) : undefined;
    // Where a source cannot show the bit, the lock keeps what a teammate saw.
    const executable = next.executable || (HAS_EXECUTABLE_BIT ? undefined : record?.executable);
    const update = { unit, edit, base: next, record: { ...identity, base: baseHash(next.text), kept, executable } };
    return { ...stay, action: action === "none" && changes ? "update" : action, text, update };
  }
  const drop = (kind?: "remove" | "release"): ResolvedUnit => ({
    ...stay,
    text: kind === "remove" ? undefined : ours?.text,
    update: { unit, edit: kind && { kind }, base: undefined, record: undefined },
  });

  if (choice?.kind === "skip") return { ...stay, blocks: true };
  if (plan.isFrozen) return stay;
  if (action === "orphaned")
    return { ...stay, update: { unit, base, record: record && { ...record, orphaned: true } } };
  if (action === "restore" && theirs && choice?.kind === "delete")
    return { ...advance(theirs, undefined), action: "keep" };
  if (plan.needsConsent && !allowed(unit.id)) {
    const kept = base && ours ? keptHash(base.text, ours.text) : record?.kept;
    return {
      ...stay,
      action: "withheld",
      update: {
        unit,
        base,
        record: {
          ...identity,
          base: record?.base,
          kept,
          executable: record?.executable,
          inherited: record?.inherited,
          withheld: true,
        },
      },
    };
  }
  if (action === "remove" || (!theirs && choice?.kind === "delete")) return { ...drop("remove"), action: "remove" };
  if (action === "release") return drop("release");

  if (theirs && choice?.kind === "adopt") return { ...advance(theirs, theirs.text), action: "update" };
  if (action === "conflict" || choice?.kind === "text") {
    const text = choice && chosenText(plan, choice);
    if (text === undefined) return { ...stay, blocks: true };
    const takesInTheirs = theirs && (plan.conflict?.kind !== "markers" || (base ?? theirs).text === theirs.text);
    if (takesInTheirs) return advance(theirs, text, choice?.kind !== "markers");
    // Settling old markers says nothing about the library's newer change, so the base stays for the next update.
    const kept = base && record && { ...record, kept: keptHash(base.text, text) };
    return {
      ...stay,
      text,
      update: { unit, edit: { kind: "write", content: { text } }, base, record: kept ?? record },
    };
  }
  return theirs ? advance(theirs, plan.result ?? ours?.text) : drop();
}

/** The choices that `--on-conflict` stands for. */
export function choicesFor(units: readonly PlannedUnit[], onConflict: OnConflict, named: readonly string[] = []) {
  const settles = ({ conflict, owner }: PlannedUnit) =>
    conflict?.kind === "three-way" ||
    // With no base, theirs would replace text that may be wholly the user's own, so the fragment has to be named.
    (conflict?.kind === "two-way" && (onConflict !== "theirs" || named.includes(owner.fragment)));
  const settled = onConflict === "skip" ? [] : units.filter(settles);
  return new Map<string, Choice>(settled.map(({ unit }) => [unit.id, { kind: onConflict }]));
}
