import { findEditOrigins } from "../../../engine/history/attribution.js";
import type { PlannedUnit } from "../../../engine/plan/plan-unit.js";
import { resolveUnit, type ResolvedUnit } from "../../../engine/plan/resolve-unit.js";
import { blockFragments, findChoice, hasAction, type ResolvedUnits } from "../../../engine/plan/resolve.js";
import { openCatalogue } from "../../../engine/render/open-libraries.js";
import { requestKey } from "../../../engine/state/lock.js";
import { findSuggestions, reportSuggestion, type Detected, type Suggestions } from "../../../engine/suggestions.js";
import { previewUpdate, resolveAndCheck, type PlannedUpdate, type ResolvedUpdate } from "../../../engine/update.js";
import { attempt, Refusal, type Finding } from "../../../findings/finding.js";
import { groupBy } from "../../../io/documents/values.js";
import { onDisk, workTree, type WorkTree } from "../../../io/tree/work-tree.js";
import { withAdded, withDeclined } from "../../add-remove/edit-fragments.js";
import type { GlobalOptions } from "../../define.js";
import { openProject } from "../../open-project.js";
import { planRequestedUpdate, toChoices, type UpdateOptions } from "../prepare.js";
import {
  answered,
  carryOver,
  listConflicts,
  needsDecision,
  startReview,
  toChoice,
  type UnitReview,
} from "./unit-review.js";

export interface ReviewOptions extends UpdateOptions, GlobalOptions {
  readonly forceRescan?: boolean;
}

/** A fragment that was detected, and the answer about it. */
export interface Offer {
  readonly detected: Detected;
  readonly answer?: "add" | "decline" | "later";
  readonly reason?: string;
}

export type ReviewItem =
  { readonly id: string; readonly unit: UnitReview } | { readonly id: string; readonly offer: Offer };

export const isOpen = (item: ReviewItem): boolean => ("unit" in item ? needsDecision(item.unit) : !item.offer.answer);

export const hasAnswer = (item: ReviewItem | undefined): boolean =>
  Boolean(item && ("unit" in item ? item.unit.previous : item.offer.answer));

const offerId = ({ fragment, scope }: Detected) => `+${requestKey({ id: fragment.id, scope })}`;

/** An update under review: the plan, and every answer given about it. */
export class UpdateReview {
  private units = new Map<string, UnitReview>();
  private offers = new Map<string, Offer>();
  private readonly resolved = new WeakMap<UnitReview, ResolvedUnit>();
  /** The files as they were when the plan was made. */
  watched: WorkTree;
  private news: readonly Finding[] = [];
  items: readonly ReviewItem[] = [];
  outcome: ResolvedUnits = blockFragments([]);
  /** Why the files on disk cannot be planned just now. The answers wait until they can. */
  refusal: Refusal | undefined;
  /** Every file that the editor has written, by unit. */
  readonly editorFiles = new Map<string, string>();

  /** When each edit was made, by unit. */
  origins: ReadonlyMap<string, string> = new Map();

  constructor(
    public update: PlannedUpdate,
    found: Suggestions,
    private readonly options: ReviewOptions,
  ) {
    this.watched = onDisk(update.project.tree);
    this.adopt(update, found);
  }

  private openReview(plan: PlannedUnit): UnitReview {
    const review = { ...startReview(plan), ...(this.options.allowExecAdapters && { allowed: true }) };
    const side = findChoice(plan, toChoices(this.options))?.kind;
    if (side !== "ours" && side !== "theirs") return review;
    const [key, label] = side === "ours" ? ["o", "yours"] : ["t", "the library's"];
    return answered(review, { picks: listConflicts(review).map((conflict) => ({ key, label, text: conflict[side] })) });
  }

  private adopt(update: PlannedUpdate, found: Suggestions): void {
    const earlier = this.units;
    this.update = update;
    this.units = new Map(
      update.plan.units.map((unit) => {
        const old = earlier.get(unit.unit.id);
        const carried = old?.previous && carryOver(old, unit);
        return [unit.unit.id, carried?.previous ? carried : this.openReview(unit)];
      }),
    );
    const decided = [...this.offers].filter(([, { answer }]) => answer === "add" || answer === "decline");
    const open = found.suggestions.map(
      (detected) => [offerId(detected), this.offers.get(offerId(detected)) ?? { detected }] as const,
    );
    this.offers = new Map([...decided, ...open].sort(([a], [b]) => (a < b ? -1 : 1)));
    this.news = found.findings;
    this.refresh();
  }

  resolveOne(review: UnitReview): ResolvedUnit {
    const resolved = this.resolved.get(review) ?? resolveUnit(review.plan, toChoice(review), review.allowed === true);
    this.resolved.set(review, resolved);
    return resolved;
  }

  private refresh(): void {
    const reviews = [...this.units.values()];
    this.outcome = blockFragments(reviews.map((review) => this.resolveOne(review)));
    const shown = reviews.filter((review) => review.previous ?? hasAction(this.resolveOne(review)));
    const byFile = [...groupBy(shown, ({ plan }) => plan.unit.address.file).values()].flat();
    this.items = [
      ...byFile.map((unit) => ({ id: unit.plan.unit.id, unit })),
      ...Array.from(this.offers, ([id, offer]) => ({ id, offer })),
    ];
  }

  set(review: UnitReview): void {
    const { id } = review.plan.unit;
    this.units.set(id, review);
    if (review.editedIn) this.editorFiles.set(id, review.editedIn);
    this.refresh();
  }

  /** Answers an offer. If the project cannot be planned with that answer, it is taken back and the reason given. */
  async answer(id: string, offer: Offer): Promise<Refusal | undefined> {
    const before = new Map(this.offers);
    this.offers.set(id, offer);
    await this.replan();
    const { refusal } = this;
    if (refusal) {
      this.offers = before;
      await this.replan();
    }
    return refusal;
  }

  /** Plans again from the files on disk, with the fragments that were added or declined here. */
  async replan(): Promise<void> {
    const tree = (this.watched = workTree(this.watched.root));
    const outcome = await attempt(async () => {
      let project = await openProject({ ...this.options, progress: undefined }, tree);
      for (const { detected, answer, reason } of this.offers.values()) {
        const { fragment, scope } = detected;
        let { agentfile } = project;
        if (answer === "add")
          agentfile = await withAdded(project, await openCatalogue(project), { ids: [fragment.id], scope });
        if (answer === "decline") agentfile = withDeclined(agentfile, fragment.id, reason);
        project = { ...project, agentfile };
      }
      const update = await previewUpdate(await planRequestedUpdate(project, this.options));
      this.adopt(update, await findSuggestions(update, this.options.forceRescan));
      await this.traceEdits();
    });
    this.refusal = outcome instanceof Refusal ? outcome : undefined;
  }

  async traceEdits(): Promise<void> {
    const units = this.update.plan.units.map(({ unit }) => unit);
    this.origins = await findEditOrigins(this.update.project, units);
  }

  /** What the answers so far would write and say. */
  async resolve(): Promise<ResolvedUpdate> {
    const choices = [...this.units].flatMap(([id, review]) => {
      const { choice } = this.resolveOne(review);
      return choice ? [[id, choice] as const] : [];
    });
    const resolved = await resolveAndCheck(this.update, {
      byUnit: new Map(choices),
      consent: new Set([...this.units].filter(([, { allowed }]) => allowed).map(([id]) => id)),
    });
    const waiting = [...this.offers.values()].filter(({ answer }) => answer === undefined || answer === "later");
    const suggestions = waiting.map(({ detected }) => reportSuggestion(detected));
    return { ...resolved, findings: [...resolved.findings, ...this.news, ...suggestions] };
  }

  /** The editor's files whose text is not part of what `resolved` writes. */
  unusedEdits(resolved?: ResolvedUpdate): string[] {
    const written = new Set(
      resolved?.units.filter(({ update }) => update).map(({ planned }) => this.units.get(planned.unit.id)?.editedIn),
    );
    return [...this.editorFiles.values()].filter((file) => !written.has(file));
  }
}
