import { posix } from "node:path";
import type { ResolvedUnit } from "../../../engine/plan/resolve-unit.js";
import { belongsToAny, type ResolvedUnits } from "../../../engine/plan/resolve.js";
import { diffView } from "../../../terminal/screen/diff-view.js";
import { clip, measureWidth, padToWidth, span, type Line } from "../../../terminal/screen/lines.js";
import { BLANK, heading, row, textRows, type Row } from "../../../terminal/screen/pane.js";
import type { KeyHint } from "../../../terminal/screen/screen.js";
import { ACTION_COLOURS, describeOutcome } from "../output.js";
import { conflictView, listPicks } from "./conflict-view.js";
import { isOpen, type Offer, type ReviewItem } from "./review.js";
import { buildDraft, canPromote, getQuestion, listConflicts, type UnitReview } from "./unit-review.js";

export const getGroup = (item: ReviewItem): string => ("unit" in item ? item.unit.plan.unit.address.file : "Detected");

export const groupLine = (name: string) => (width: number) => clip([span(` ${name}`, { bold: true })], width, "start");

/** One line of the list: a mark for the state, the name, and the action. */
export function itemLine(
  item: ReviewItem,
  resolved: ResolvedUnit | undefined,
  outcome: ResolvedUnits,
  isSelected: boolean,
  width: number,
): Line {
  const isAnswered = "unit" in item ? item.unit.previous !== undefined : true;
  const isSkipped = resolved?.choice?.kind === "skip";
  const mark = isOpen(item)
    ? span("?", { colour: "yellow", bold: true })
    : isSkipped
      ? span("–")
      : isAnswered
        ? span("✓", { colour: "green" })
        : span(" ");
  let name = "";
  let state = span("");
  if ("offer" in item) {
    const { detected, answer } = item.offer;
    name = detected.fragment.id + (detected.scope === "." ? "" : ` (${detected.scope})`);
    state = span(answer ?? "new", { colour: "blue" });
  } else if (resolved) {
    const { key, file } = resolved.planned.unit.address;
    name = key || posix.basename(file);
    if (item.unit.promotes) state = span("promote", { colour: "green" });
    else if (resolved.action === "conflict" && !resolved.blocks) state = span("settled", { colour: "green" });
    else if (isSkipped && !isOpen(item)) state = span("skipped", { dim: true });
    else if (belongsToAny(resolved, outcome.blockedFragments) && !resolved.blocks && !isOpen(item))
      state = span("held", { dim: true });
    else state = span(resolved.action, { colour: ACTION_COLOURS[resolved.action] });
  }
  const label = padToWidth([span(name, { bold: isSelected, inverse: isSelected })], width - measureWidth([state]) - 5);
  return [span(isSelected ? ">" : " ", { bold: true }), mark, span(" "), ...label, span(" "), state];
}

const EXPLANATIONS = {
  none: "Nothing changes.",
  create: "New.",
  update: "The library changed this, and you did not.",
  merge: "The library's change merges cleanly with your edit.",
  keep: "Your edit stays, and the library has nothing new.",
  remove: "Nothing writes this any more, and you never edited it.",
  release: "Nothing writes this any more, and you edited it.",
  restore: "This was deleted, and its fragment still writes it.",
  conflict: "You and the library changed the same lines.",
  orphaned: "Its adapter is switched off, so it gets no updates.",
};

function explanation({ plan, answer, promotes }: UnitReview): string {
  if (promotes)
    return `Your edit goes into the next version of ${plan.owner.fragment}, in the project's own fragments.`;
  if (plan.isFrozen) return "Locked in the Agentfile, so your version stays.";
  if (plan.conflict?.kind === "two-way")
    return "This differs from its fragment, and there is no base to say who changed what.";
  if (plan.conflict?.kind === "markers") return "This holds conflict markers from an earlier merge.";
  const outcomes =
    plan.action === "restore"
      ? { accept: " It comes back.", delete: " It stays deleted." }
      : { accept: " It stays, as your own text.", delete: " It is deleted." };
  return EXPLANATIONS[plan.action] + (answer === "accept" || answer === "delete" ? outcomes[answer] : "");
}

function unitBody(review: UnitReview, resolved: ResolvedUnit, hunk: number, isWide: boolean, origin?: string): Row[] {
  const { unit, action, theirs, doubts = [] } = review.plan;
  const base = unit.base?.text ?? "";
  const ours = unit.ours?.text ?? "";
  const section = (title: string, rows: Row[]) => (rows.length === 0 ? [] : [heading([span(title)]), ...rows]);
  switch (getQuestion(review)) {
    case "allow":
      return [
        row([span("This can run code. Read all of it before you allow it.", { colour: "yellow", bold: true })]),
        ...section("Its whole content", diffView(ours, buildDraft(review), Infinity)),
      ];
    case "conflict":
      return conflictView(review, hunk, isWide, origin);
    case "deleted":
      return section("The library's text", textRows(buildDraft(review) || (theirs?.text ?? "")));
    case "released":
      return section("Your text, with your edit marked", diffView(base, ours, Infinity));
    default:
      return [
        ...doubts.map(({ kind, line }) => row([span(`Check this ${kind} line: ${line}`, { colour: "yellow" })])),
        ...section(
          review.editedIn ? "With your edit from the editor" : "What changes in your file",
          diffView(ours, resolved.blocks ? buildDraft(review) : (resolved.text ?? "")),
        ),
        ...(action === "merge" || action === "keep" ? section("Your edit, which stays", diffView(base, ours, 1)) : []),
      ];
  }
}

/** The rows below the title. `origin` says when the user's edit was made. They can be kept while the review stands. */
export function unitView(
  review: UnitReview,
  resolved: ResolvedUnit,
  hunk: number,
  isWide: boolean,
  origin?: string,
): Row[] {
  // A conflict needs every row of a small window, so it says this beside the user's side.
  const when = origin && getQuestion(review) !== "conflict" ? ` Your edit is ${origin}.` : "";
  return [row([span(explanation(review) + when, { dim: true })]), ...unitBody(review, resolved, hunk, isWide, origin)];
}

export function unitTitle(review: UnitReview, resolved: ResolvedUnit, outcome: ResolvedUnits, hunk: number): Row {
  const { length } = listConflicts(review);
  const notes = [length > 1 ? `hunk ${hunk + 1} of ${length}` : "", describeOutcome(resolved, outcome)]
    .filter(Boolean)
    .join(", ");
  return row([span(review.plan.unit.id, { bold: true }), span(notes && `  ${notes}`, { colour: "yellow" })]);
}

export function offerView({ detected: { fragment, scope, evidence }, answer, reason }: Offer): Row[] {
  const answers = {
    add: "It will be added. Its changes are in the list.",
    decline: `It will be declined${reason ? `: ${reason}` : ""}.`,
    later: "You will be asked again next time.",
  };
  return [
    row([
      span(`${fragment.id}@${fragment.version}`, { bold: true }),
      span(` fits ${scope === "." ? "this project" : scope}`),
    ]),
    ...textRows(fragment.manifest.value.description ?? "", { dim: true }),
    BLANK,
    ...evidence.map((each) => row([span(each)], [span("• ")])),
    ...(answer ? [BLANK, row([span(answers[answer], { colour: "green" })])] : []),
  ];
}

export const canEdit = ({ plan }: UnitReview): boolean =>
  (plan.result !== undefined || plan.conflict !== undefined) && !plan.theirs?.bytes && !plan.unit.ours?.bytes;

/** The keys that work on an item now. */
export function itemKeys(item: ReviewItem, hunk: number, hasReadAll: boolean): KeyHint[] {
  if ("offer" in item)
    return [
      ["y", "add"],
      ["d", "decline"],
      ["s", "later"],
      ...(item.offer.answer ? [["u", "take back"] as const] : []),
    ];
  const review = item.unit;
  const conflicts = listConflicts(review);
  const conflict = conflicts[hunk];
  const suggestions = conflict ? listPicks(conflict, review).length - 2 : 0;
  const own: Record<string, (KeyHint | false)[]> = {
    allow: [hasReadAll ? ["y", "allow"] : ["space", "read on"], ["n", "withhold"]],
    conflict: [
      ...(conflict
        ? ([
            ["o", "yours"],
            ["t", review.plan.conflict?.kind === "markers" ? "theirs" : "library's"],
          ] as const)
        : []),
      suggestions > 0 && [suggestions === 1 ? "1" : `1-${suggestions}`, "suggestion"],
      conflicts.length > 1 && ["←→", "hunk"],
    ],
    deleted: [
      ["o", "leave it deleted"],
      ["t", "bring it back"],
    ],
    released: [
      ["o", "keep the text"],
      ["t", "delete it"],
    ],
  };
  const question = getQuestion(review);
  const hints: (KeyHint | false)[] = [
    ...(own[question ?? ""] ?? []),
    question !== "allow" && canEdit(review) && ["e", "edit"],
    canPromote(review) && ["p", "promote"],
    ["s", "skip"],
    review.previous !== undefined && ["u", "take back"],
  ];
  return hints.filter((hint) => hint !== false);
}
