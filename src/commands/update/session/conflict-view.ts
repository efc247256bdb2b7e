import { fromLines, toLines } from "../../../io/documents/text.js";
import { diffView, sideView } from "../../../terminal/screen/diff-view.js";
import { span, type Look } from "../../../terminal/screen/lines.js";
import { BLANK, columns, heading, row, textRows, type Row } from "../../../terminal/screen/pane.js";
import { holdsEntries } from "../../../units/formats.js";
import { suggestResolutions } from "../../../units/merge/suggestions.js";
import { isConflict, type Sides } from "../../../units/merge/three-way.js";
import { buildDraft, findFlaw, listConflicts, nameSides, openHunk, type Pick, type UnitReview } from "./unit-review.js";

const CONTEXT_LINES = 2;
const known = new WeakMap<Sides, Pick[]>();

/** Both copies are the user's, so a suggestion names them by their keys. */
const nameByKey = (label: string) => label.replace("yours", "copy o").replace("theirs", "copy t");

/** Each way to resolve a hunk with one key. */
export function listPicks(hunk: Sides, review: UnitReview): Pick[] {
  const { plan } = review;
  const { ours, theirs } = nameSides(review);
  const isBetweenCopies = plan.conflict?.kind === "copies";
  const picks = known.get(hunk) ?? [
    { key: "o", label: ours, text: hunk.ours },
    { key: "t", label: theirs, text: hunk.theirs },
    ...(plan.conflict?.isBinary || holdsEntries(plan.unit.address.format) ? [] : suggestResolutions(hunk)).map(
      ({ label, text }, index) => ({ key: String(index + 1), label: isBetweenCopies ? nameByKey(label) : label, text }),
    ),
  ];
  known.set(hunk, picks);
  return picks;
}

/** The result as it stands: each hunk's pick, or a gap, with a little of the text around it. */
function preview({ hunks, picks }: UnitReview, current: number): Row[] {
  let index = -1;
  return hunks.flatMap((hunk, position) => {
    if (isConflict(hunk)) {
      const pick = picks[++index];
      const gutter = [span(index === current ? "> " : "  ", { bold: true })];
      if (!pick) return [row([span(`(hunk ${index + 1}: not decided)`, { colour: "yellow" })], gutter)];
      return pick.text === ""
        ? [row([span("(nothing)", { dim: true })], gutter)]
        : textRows(pick.text, { colour: "green" }, gutter);
    }
    const lines = toLines(hunk.text);
    const head = position === 0 ? [] : lines.slice(0, CONTEXT_LINES);
    const tail = position === hunks.length - 1 ? [] : lines.slice(Math.max(head.length, lines.length - CONTEXT_LINES));
    const gap = head.length + tail.length < lines.length ? ["⋯"] : [];
    return textRows(fromLines([...head, ...gap, ...tail]), { dim: true }, [span("  ")]);
  });
}

const LOOKS: Record<string, Look> = { o: { colour: "cyan" }, t: { colour: "magenta" } };

export function conflictView(review: UnitReview, current: number, isWide: boolean, origin?: string): Row[] {
  const conflicts = listConflicts(review);
  const hunk = conflicts[current];
  const flaw = findFlaw(review);
  const warning = flaw ? [row([span(`The result ${flaw}. Press e to mend it.`, { colour: "red" })])] : [];
  if (!hunk) {
    const diff = diffView(review.plan.unit.ours?.text ?? "", buildDraft(review));
    return [...warning, heading([span("Result, against your file", { bold: true })]), ...diff];
  }

  const hasBase = review.plan.conflict?.kind !== "two-way";
  const offered = listPicks(hunk, review).map(({ key, label, text }) => {
    const look = LOOKS[key] ?? { colour: "green" };
    const chosen = review.picks[current]?.key === key ? [span(" ✓ chosen", { colour: "green", bold: true })] : [];
    const otherSide = { o: hunk.theirs, t: hunk.ours }[key];
    const against = hasBase ? hunk.base : (otherSide ?? hunk.base);
    const when = key === "o" && origin ? [span(` (${origin})`, { dim: true })] : [];
    const title = heading([span(`${key} `, { bold: true }), span(label, look), ...chosen, ...when]);
    return [title, ...sideView(text, against, look)];
  });
  const noBase = textRows("(none: these lines were never recorded)", { dim: true });
  const base = [heading([span("base")]), ...(hasBase ? sideView(hunk.base, hunk.base, {}) : noBase)];
  const sides = [base, ...offered.slice(0, 2)];
  const suggested = offered.slice(2);
  const choices = isWide
    ? [...columns(sides), BLANK, ...suggested.flatMap((rows) => [...rows, BLANK])]
    : [...sides, ...suggested].flat();
  const result = [heading([span("Result", { bold: true })]), ...preview(review, current)];
  // Once every hunk is resolved, the result is what matters.
  return openHunk(review) < 0 ? [...warning, ...result, BLANK, ...choices] : [...choices, ...result];
}
