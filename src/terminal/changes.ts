import { textOrSummary } from "../io/documents/text.js";
import { count } from "../findings/wording.js";
import { isNews } from "../commands/update/update.js";
import { isHeld, type Outcome } from "../engine/plan/resolve.js";
import type { Step } from "../engine/plan/resolve-unit.js";
import { BACKUPS, BASES, HOME, LOCK, STATE } from "../io/tree/layout.js";
import { HOST_BYTES } from "../io/tree/limits.js";
import type { FileChange } from "../io/tree/overlay.js";
import { isWithin } from "../io/tree/paths.js";
import type { Tree } from "../io/tree/tree.js";
import type { TextChange } from "./diff.js";
import { paint, printable } from "./printable.js";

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
export function stepNote(step: Step, { held }: Outcome): string {
  const { unit, theirs, leftAlone } = step.plan;
  const [from, to] = [unit.base?.label, theirs?.label];
  const versions = from && to && from !== to ? `${from} → ${to.replace(`${from.split("@")[0]}@`, "")}` : "";
  const isSettled = step.choice && (!step.blocks || step.choice.kind === "skip");
  const state = isSettled ? SETTLED[step.choice.kind] : isHeld(step, held) ? "held back" : leftAlone ? "locked" : "";
  return [versions, state].filter(Boolean).join(", ");
}

/** One line for each unit that something happens to. */
export function stepLines(outcome: Outcome): string[] {
  return outcome.steps.filter(isNews).map((step) => {
    const note = stepNote(step, outcome);
    return `  ${paint(ACTION_COLOURS[step.action], step.action.padEnd(8))}  ${printable(step.plan.unit.id)}${note && paint("dim", `  ${note}`)}`;
  });
}

const isBookkeeping = (path: string) =>
  [BASES, STATE, LOCK, `${HOME}/.gitignore`, `${HOME}/.gitattributes`].some((own) => isWithin(own, path));

/** The changes that a person would review: all but the lock and the bases. */
export async function reviewable(tree: Tree, changes: readonly FileChange[]): Promise<TextChange[]> {
  const shown = changes.filter(({ path }) => !isBookkeeping(path));
  return Promise.all(
    shown.map(async ({ path, bytes }) => {
      const present = await tree.read(path, HOST_BYTES);
      return { name: path, before: present && textOrSummary(present), after: bytes && textOrSummary(bytes) };
    }),
  );
}

export function writtenLines(changes: readonly FileChange[], backup: string, undo = "anamnesis undo"): string[] {
  const names = [...new Set(changes.map(({ path }) => path))].filter((path) => !isBookkeeping(path));
  const books =
    changes.some(({ path }) => path.endsWith(".base")) && !changes.some(({ path }) => path === LOCK)
      ? "the bases"
      : "the lock";
  const what = names.length === 0 ? books : names.length > 4 ? count(names.length, "file") : names.join(", ");
  return [
    printable(`Changed ${what}.`),
    paint("dim", `  backup   ${BACKUPS}/${backup}`),
    paint("dim", `  undo     ${undo}`),
  ];
}
