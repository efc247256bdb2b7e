import { pluralise } from "../../../findings/wording.js";
import { span } from "../../../terminal/screen/lines.js";
import { BLANK, row, type Row } from "../../../terminal/screen/pane.js";
import { toKeyHints, type KeyHint } from "../../../terminal/screen/screen.js";
import { consentKeys, consentView } from "./consent-view.js";
import { getFragment, isOpen, type ReviewItem } from "./items.js";
import type { UpdateReview } from "./review.js";
import { getQuestion, listConflicts, nameSides } from "./unit-review.js";

// One answer for many items. It reaches only those that ask the very question at hand, and they are listed first.

export type Reach = "fragment" | "rest";

export const REACH_KEYS = new Map<string, Reach>([
  ["f", "fragment"],
  ["r", "rest"],
]);

/** Equal for the items to which a key means the same. */
function identifyQuestion(item: ReviewItem): string | undefined {
  if (!("unit" in item)) return "offer" in item ? "offer" : "consent";
  const question = getQuestion(item.unit);
  if (question !== "conflict") return question;
  const kind = item.unit.plan.conflict?.kind;
  // Between copies, or in text from the editor, the sides of one unit say nothing about those of the next.
  return kind === undefined || kind === "copies" ? item.id : kind;
}

function countOpenHunks(item: ReviewItem): number {
  return "unit" in item ? listConflicts(item.unit).filter((_hunk, index) => !item.unit.picks[index]).length : 0;
}

/** The open items that an answer to `item` would also be given to. */
export function listAlike(items: readonly ReviewItem[], item: ReviewItem, reach: Reach): ReviewItem[] {
  const question = identifyQuestion(item);
  if (question === undefined) return [];
  const isInReach = (each: ReviewItem) => reach === "rest" || getFragment(each) === getFragment(item);
  return items.filter((each) => isInReach(each) && isOpen(each) && identifyQuestion(each) === question);
}

/** Each key is named where it would save an answer. */
export function reachKeys(items: readonly ReviewItem[], item: ReviewItem): KeyHint[] {
  const saves = (reach: Reach) =>
    listAlike(items, item, reach).some((each) => each !== item || countOpenHunks(each) > 1);
  return toKeyHints({ f: saves("fragment") && "all of this fragment", r: saves("rest") && "all that remain" });
}

/** The answers that can be given to all of `targets`. */
export function bulkKeys([first]: readonly ReviewItem[], hasReadAll: boolean): KeyHint[] {
  if (!first) return [];
  if ("offer" in first) return toKeyHints({ y: "add", s: "later" });
  if ("consent" in first) return consentKeys(first.consent, hasReadAll);
  const { ours, theirs } = nameSides(first.unit);
  const hasNoBase = first.unit.plan.conflict?.kind === "two-way";
  return toKeyHints({ o: ours, t: hasNoBase ? "replace your text with the library's" : theirs, s: "skip" });
}

function targetRow(item: ReviewItem): Row {
  const hunks = countOpenHunks(item);
  const name = "unit" in item ? item.id : getFragment(item);
  return row([span(name), span(hunks > 0 ? `  ${pluralise(hunks, "hunk")}` : "", { dim: true })], [span("• ")]);
}

/** What the next key will answer. Code is shown whole, as it is for one fragment. */
export function bulkView(targets: readonly ReviewItem[], review: UpdateReview): Row[] {
  const hasNoBase = targets.some((item) => "unit" in item && item.unit.plan.conflict?.kind === "two-way");
  const warning = "These have no base, so the text that t replaces may be wholly your own.";
  return [
    row([span("Your next answer goes to all of these:", { bold: true })]),
    ...(hasNoBase ? [row([span(warning, { colour: "yellow", bold: true })])] : []),
    ...targets.map(targetRow),
    ...targets.flatMap((item) => ("consent" in item ? [BLANK, ...consentView(item, review)] : [])),
  ];
}
