import { posix } from "node:path";
import type { ResolvedUpdate } from "../../../engine/update.js";
import type { Write } from "../../../engine/write/write.js";
import { attempt, Refusal } from "../../../findings/finding.js";
import { pluralise } from "../../../findings/wording.js";
import { findingsView } from "../../../terminal/screen/findings-view.js";
import { span, type Line } from "../../../terminal/screen/lines.js";
import { BLANK, row, Scroller, type Row } from "../../../terminal/screen/pane.js";
import {
  CONFIRMING_KEYS,
  DOWN,
  groupedList,
  READING_KEYS,
  toKeyHints,
  UP,
  type Controls,
  type Screen,
  type View,
} from "../../../terminal/screen/screen.js";
import { describeOutcome } from "../output.js";
import { listPicks } from "./conflict-view.js";
import { editInEditor } from "./editor.js";
import { helpView } from "./help-view.js";
import { canEdit, getGroup, itemKeys, itemLine, offerView, unitBody, unitHeader } from "./item-view.js";
import { hasAnswer, isOpen, type Offer, type ReviewItem, type UpdateReview } from "./review.js";
import { summaryView } from "./summary-view.js";
import {
  answered,
  buildDraft,
  canPromote,
  getQuestion,
  listConflicts,
  needsDecision,
  openHunk,
  promoted,
  withEditedText,
  withPick,
  type UnitReview,
} from "./unit-review.js";

/** Undefined where the user left without writing. */
export type SessionResult = { readonly resolved: ResolvedUpdate; readonly backup: string | undefined } | undefined;

type Mode =
  | { readonly name: "review" | "help" }
  | { readonly name: "reason"; readonly text: string }
  | { readonly name: "summary"; readonly resolved: ResolvedUpdate; readonly rows: Row[] };

const GENERAL_KEYS = toKeyHints({ "↑↓": "move", "space/b": "scroll", a: "summary and write", "?": "help", q: "quit" });

/** `update --apply`: the changes on the left, the one at hand on the right. */
export class UpdateScreen implements Screen<SessionResult> {
  private mode: Mode = { name: "review" };
  private selectedId: string | undefined;
  private hunk = 0;
  private notice: Line | undefined;
  private readonly scroller = new Scroller();
  /** The items that were answered, in turn, so that `u` finds the last choice after the cursor has moved on. */
  private readonly trail: string[] = [];
  private hasJustAnswered = false;
  private cached: { readonly key: readonly unknown[]; readonly rows: Row[] } | undefined;

  constructor(
    private readonly review: UpdateReview,
    private readonly writeRun: Write,
  ) {
    this.select(review.items.find(isOpen) ?? review.items[0]);
  }

  private get item(): ReviewItem | undefined {
    return this.review.items.find(({ id }) => id === this.selectedId) ?? this.review.items[0];
  }

  private select(item: ReviewItem | undefined): void {
    this.selectedId = item?.id ?? this.selectedId;
    this.hunk = item && "unit" in item ? Math.max(0, openHunk(item.unit)) : 0;
    this.scroller.reset();
  }

  private selectNextOpen(offset: number): void {
    const { items } = this.review;
    const from = items.findIndex(({ id }) => id === this.selectedId) + offset;
    const next = items.slice(from).find(isOpen) ?? items.find(isOpen);
    if (next) this.select(next);
    else this.scroller.reset();
  }

  private switchTo(mode: Mode): void {
    this.mode = mode;
    this.scroller.reset();
  }

  private warn(text: string): void {
    this.notice = [span(` ${text}`, { colour: "yellow" })];
  }

  private recordAnswer(id: string): void {
    this.trail.push(id);
    this.hasJustAnswered = true;
    this.selectNextOpen(0);
  }

  private itemRows(item: ReviewItem | undefined, isWide: boolean): Row[] {
    if (!item) return [row([span("Nothing to change.")])];
    if ("offer" in item) return offerView(item.offer);
    const resolved = this.review.resolveOne(item.unit);
    const origin = this.review.origins.get(item.id);
    const key = [item.unit, this.hunk, isWide, origin];
    if (!this.cached?.key.every((part, index) => part === key[index]))
      this.cached = { key, rows: unitBody(item.unit, resolved, this.hunk, isWide, origin) };
    const outcome = describeOutcome(resolved, this.review.outcome);
    return [...unitHeader(item.unit, outcome, this.hunk, origin), ...this.cached.rows];
  }

  view(): View {
    const { mode, review, item, scroller } = this;
    const { items, refusal } = review;
    const open = items.filter(isOpen).length;
    const { name } = review.update.project.agentfile.value.project;
    const title = [span("anamnesis update", { bold: true }), span(`  ${name}`, { dim: true })];
    const toDecide = span(`${open} to decide`, { colour: "yellow", bold: true });
    const progress = open > 0 ? toDecide : span("ready: press a", { colour: "green" });
    const state = [span(`${pluralise(items.length, "change")}, `), progress];
    const common = { title, state, scroller, notice: this.notice };
    if (refusal) {
      const text = "The files cannot be planned as they are now. Your choices are kept until they can.";
      const rows = [row([span(text, { bold: true })]), BLANK, ...findingsView(refusal.findings)];
      return { ...common, pane: () => rows, keys: () => [[], READING_KEYS] };
    }
    if (mode.name === "help")
      return { ...common, pane: helpView, keys: () => [[], [["esc", "back"], ...READING_KEYS]] };
    if (mode.name === "summary") return { ...common, pane: () => mode.rows, keys: () => CONFIRMING_KEYS };

    const list = groupedList(items, item, getGroup, (each, isAtHand, width) => itemLine(each, review, isAtHand, width));
    const reviewing = { ...common, list, pane: (isWide: boolean) => this.itemRows(item, isWide) };
    if (mode.name === "reason") {
      const typed = Array.from(mode.text).slice(-28).join("");
      const notice = [span(" Reason: ", { bold: true }), span(typed), span(" ", { inverse: true })];
      return { ...reviewing, notice, keys: () => [toKeyHints({ enter: "decline", esc: "back" }), []] };
    }
    const hasMovedOn = this.hasJustAnswered && item?.id !== this.trail.at(-1) && !hasAnswer(item);
    const takeBack = toKeyHints({ u: hasMovedOn && "take back" });
    const listOwnKeys = () => [...(item ? itemKeys(item, this.hunk, scroller.atEnd) : []), ...takeBack];
    return { ...reviewing, keys: () => [listOwnKeys(), GENERAL_KEYS] };
  }

  async poll(): Promise<boolean> {
    const [changed] = this.review.watched.changedSinceRead();
    if (changed === undefined) return false;
    await this.review.replan();
    if (this.mode.name === "summary") this.mode = { name: "review" };
    this.select(this.item);
    this.warn(`${changed} changed on disk. Planned again; the choices that still apply are kept.`);
    return true;
  }

  async press(key: string, controls: Controls<SessionResult>): Promise<void> {
    const { mode } = this;
    this.notice = undefined;
    if (mode.name === "reason") return this.typeReason(key, mode.text);
    if (key === "q") return controls.close(undefined);
    if (this.scroller.press(key) || this.review.refusal) return;
    if (mode.name === "review") return this.pressInReview(key, controls);
    if (UP.includes(key) || DOWN.includes(key)) this.scroller.press(UP.includes(key) ? "K" : "J");
    else if (mode.name === "summary" && key === "y") await this.write(mode.resolved, controls);
    else if (mode.name === "help" || ["escape", "n", "backspace"].includes(key)) this.switchTo({ name: "review" });
  }

  private async write(resolved: ResolvedUpdate, controls: Controls<SessionResult>): Promise<void> {
    controls.busy("Writing");
    if (await this.poll()) return;
    const backup = await attempt(() => this.writeRun(resolved.update.project.tree, resolved.changes));
    if (!(backup instanceof Refusal)) return controls.close({ resolved, backup });
    const rows = [...findingsView(backup.findings), BLANK, row([span("Your choices are kept. Press y to try again.")])];
    this.switchTo({ name: "summary", resolved, rows });
  }

  private async pressInReview(key: string, controls: Controls<SessionResult>): Promise<void> {
    const { item, review } = this;
    const position = review.items.findIndex((each) => each === item);
    const hunks = item && "unit" in item ? listConflicts(item.unit).length : 0;
    if (key === "u") return this.takeBack();
    if (UP.includes(key) || DOWN.includes(key) || key === "tab") this.hasJustAnswered = false;

    if (UP.includes(key)) this.select(review.items[Math.max(0, position - 1)]);
    else if (DOWN.includes(key)) this.select(review.items[position + 1] ?? item);
    else if (key === "tab") this.selectNextOpen(1);
    else if (["left", "h", "right", "l"].includes(key) && hunks > 0) {
      this.hunk = (this.hunk + (key === "left" || key === "h" ? hunks - 1 : 1)) % hunks;
      this.scroller.reset();
    } else if (key === "?") this.switchTo({ name: "help" });
    else if (key === "a") {
      controls.busy("Summing up");
      const resolved = await attempt(() => review.resolve());
      if (resolved instanceof Refusal) return this.warn(resolved.message);
      const rows = await summaryView(resolved, review.items.filter(isOpen).length);
      this.switchTo({ name: "summary", resolved, rows });
    } else if (item && "offer" in item) {
      if (key === "d") this.mode = { name: "reason", text: "" };
      else if (key === "y" || key === "s") {
        controls.busy("Planning");
        await this.answerOffer(item.id, { detected: item.offer.detected, answer: key === "y" ? "add" : "later" });
      }
    } else if (item) {
      const next = key === "e" ? await this.edit(item.unit, controls) : this.answerTo(item.unit, key);
      if (!next) return;
      review.set(next);
      this.recordAnswer(item.id);
    }
  }

  private answerTo(unit: UnitReview, key: string): UnitReview | undefined {
    const question = getQuestion(unit);
    if (key === "s") return answered(unit, { answer: "skip" });
    if (key === "p") return canPromote(unit) ? promoted(unit) : undefined;
    if (question === "allow") {
      if (key === "y" && !this.scroller.atEnd) this.warn("Read to the end first: space scrolls.");
      return key === "n" || (key === "y" && this.scroller.atEnd) ? answered(unit, { allowed: key === "y" }) : undefined;
    }
    if (question === "conflict") {
      const conflict = listConflicts(unit)[this.hunk];
      const pick = conflict && listPicks(conflict, unit).find((each) => each.key === key);
      return pick && withPick(unit, this.hunk, pick);
    }
    if (!question || (key !== "o" && key !== "t")) return undefined;
    return answered(unit, { answer: (question === "deleted") === (key === "o") ? "delete" : "accept" });
  }

  private async edit(unit: UnitReview, controls: Controls<SessionResult>): Promise<UnitReview | undefined> {
    if (!canEdit(unit)) return undefined;
    const { file, key, format } = unit.plan.unit.address;
    const name = key ? `${posix.basename(key)}.${format === "markdown" ? "md" : "txt"}` : posix.basename(file);
    const edited = await attempt(() => controls.suspend(() => editInEditor(name, buildDraft(unit))));
    if (edited instanceof Refusal || edited.text === buildDraft(unit)) {
      this.warn(edited instanceof Refusal ? edited.message : "The editor changed nothing.");
      return undefined;
    }
    const next = withEditedText(unit, edited.text, edited.file);
    if (needsDecision(next)) this.warn("Markers are left in the text, so it is still unresolved.");
    return next;
  }

  private async answerOffer(id: string, offer: Offer): Promise<void> {
    const refusal = await this.review.answer(id, offer);
    if (refusal) this.warn(refusal.message);
    else if (offer.answer) this.recordAnswer(id);
  }

  private async typeReason(key: string, text: string): Promise<void> {
    const { item } = this;
    const characters = Array.from(text);
    if (key === "backspace") this.mode = { name: "reason", text: characters.slice(0, -1).join("") };
    else if (/^\P{Cc}$/u.test(key)) this.mode = { name: "reason", text: text + key };
    else if (key === "enter" || key === "escape") this.mode = { name: "review" };
    if (key === "enter" && item && "offer" in item)
      await this.answerOffer(item.id, { detected: item.offer.detected, answer: "decline", reason: text.trim() });
  }

  /** Takes back the last choice: on the item at hand, unless the cursor has only just been moved on from another. */
  private async takeBack(): Promise<void> {
    const id = this.hasJustAnswered || !hasAnswer(this.item) ? this.trail.at(-1) : this.selectedId;
    const item = this.review.items.find((each) => each.id === id);
    if (!item) return;
    this.trail.splice(this.trail.lastIndexOf(item.id) >>> 0, 1);
    if ("offer" in item) await this.answerOffer(item.id, { detected: item.offer.detected });
    else if (item.unit.previous) this.review.set(item.unit.previous);
    this.select(this.review.items.find((each) => each.id === id));
  }
}
