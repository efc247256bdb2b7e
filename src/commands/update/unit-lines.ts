import type { ResolvedUnit } from "../../engine/plan/resolve-unit.js";
import { isBlocked, type Outcome } from "../../engine/plan/resolve.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import { hasAction } from "./prepare.js";

export const ACTION_COLOURS = {
  none: "gray",
  create: "green",
  restore: "green",
  update: "blue",
  merge: "magenta",
  keep: "cyan",
  remove: "red",
  release: "yellow",
  conflict: "red",
  withheld: "yellow",
  orphaned: "yellow",
} as const;

const SETTLED = {
  ours: "took yours",
  theirs: "took the library's",
  adopt: "now managed",
  markers: "markers written",
  text: "settled",
  delete: "deleted",
  skip: "skipped",
};

/** What a step's action leaves unsaid: the versions, and how it was settled or why it was not. */
export function describeOutcome(step: ResolvedUnit, { blockedFragments: held }: Outcome): string {
  const { unit, theirs, isFrozen: leftAlone } = step.planned;
  const from = unit.base?.label;
  const to = theirs?.label;
  const versions = from && to && from !== to ? `${from} → ${to.replace(`${from.split("@")[0]}@`, "")}` : "";
  const isSettled = step.choice && (!step.blocks || step.choice.kind === "skip");
  const state = isSettled ? SETTLED[step.choice.kind] : isBlocked(step, held) ? "held back" : leftAlone ? "locked" : "";
  return [versions, state].filter(Boolean).join(", ");
}

/** One line for each unit that something happens to. */
export function formatUnits(outcome: Outcome): string[] {
  return outcome.steps.filter(hasAction).map((step) => {
    const note = describeOutcome(step, outcome);
    return `  ${paint(ACTION_COLOURS[step.action], step.action.padEnd(8))}  ${toPrintable(step.planned.unit.id)}${note && paint("dim", `  ${note}`)}`;
  });
}
