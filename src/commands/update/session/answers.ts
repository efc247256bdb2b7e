import { listPicks } from "./conflict-view.js";
import type { ReviewItem, UnitItem } from "./items.js";
import {
  answered,
  canPromote,
  getQuestion,
  listConflicts,
  promoted,
  withPicks,
  type UnitReview,
} from "./unit-review.js";

/** The position of one hunk, or every hunk that has no pick yet. */
type Hunks = number | "open";

export const mayPromote = ({ unit, withheld }: UnitItem): boolean => !withheld && canPromote(unit);

function pick(review: UnitReview, key: string, hunks: Hunks): UnitReview | undefined {
  const offered = listConflicts(review).map((conflict, index) =>
    (hunks === "open" ? !review.picks[index] : hunks === index)
      ? listPicks(conflict, review).find((each) => each.key === key)
      : undefined,
  );
  return offered.some(Boolean) ? withPicks(review, offered) : undefined;
}

function answerUnit(item: UnitItem, key: string, hunks: Hunks): UnitReview | undefined {
  const { unit } = item;
  const question = getQuestion(unit);
  if (key === "s") return answered(unit, { answer: "skip" });
  if (key === "p") return mayPromote(item) ? promoted(unit) : undefined;
  if (question === "conflict") return pick(unit, key, hunks);
  if (!question || (key !== "o" && key !== "t")) return undefined;
  return answered(unit, { answer: (question === "deleted") === (key === "o") ? "delete" : "accept" });
}

const CONSENT_KEYS = new Map(Object.entries({ y: "allow", n: "decline", s: "later" } as const));
const OFFER_KEYS = new Map(Object.entries({ y: "add", s: "later" } as const));

/** The item as `key` leaves it. Undefined where the key is no answer to it. */
export function answerItem(item: ReviewItem, key: string, hunks: Hunks): ReviewItem | undefined {
  if ("unit" in item) {
    const unit = answerUnit(item, key, hunks);
    return unit && { ...item, unit };
  }
  if ("offer" in item) {
    const answer = OFFER_KEYS.get(key);
    return answer && { ...item, offer: { detected: item.offer.detected, answer } };
  }
  const answer = CONSENT_KEYS.get(key);
  if (answer === "later" && item.consent.wasDeclined) return undefined;
  return answer && { ...item, consent: { ...item.consent, answer } };
}

/** The item with its last answer taken back. */
export function takeAnswerBack(item: ReviewItem): ReviewItem {
  if ("unit" in item) return { ...item, unit: item.unit.previous ?? item.unit };
  if ("offer" in item) return { ...item, offer: { detected: item.offer.detected } };
  return { ...item, consent: { ...item.consent, answer: undefined } };
}
