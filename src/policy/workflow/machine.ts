import { getOwn, mapValues, setOwn } from "../../io/documents/values.js";
import type { Consumed, Workflow, WorkflowStep } from "../../io/generated/intent-dna.js";
import type { StepRecord, WorkflowRun } from "../../io/generated/workflow-run.js";
import { holds, parseCondition } from "../dna/conditions.js";
import { computeStepOrder, countRounds, type StepOrder } from "../dna/step-order.js";

const BACKOFF_SECONDS = 5;
const LONGEST_WAIT_SECONDS = 3600;

export type StepResult = NonNullable<StepRecord["result"]>;

/** What the machine needs to know of the world. */
export interface World {
  readonly now: number;
  /** The handoff paths that exist. */
  readonly onDisk: ReadonlySet<string>;
}

export const getStepRecord = (run: WorkflowRun, id: string): StepRecord =>
  getOwn(run.steps, id) ?? { state: "pending", attempts: 0 };

export const listRunningSteps = (run: WorkflowRun, { steps }: Workflow): WorkflowStep[] =>
  steps.filter(({ id }) => getStepRecord(run, id).state === "running");

export const secondsToWait = ({ notBefore }: WorkflowRun, now: number): number =>
  notBefore === undefined ? 0 : Math.max(0, Math.ceil((Date.parse(notBefore) - now) / 1000));

const listConsumed = (step: WorkflowStep) => step.handoff?.consumes ?? [];
const listProduced = (step: WorkflowStep | undefined) => step?.handoff?.produces ?? [];

/** A run on its way from one state to the next. The machine changes a copy, and reads nothing but its arguments. */
class Machine {
  readonly run: WorkflowRun;
  private readonly order: StepOrder;

  constructor(
    run: WorkflowRun,
    private readonly workflow: Workflow,
    private readonly world: World,
  ) {
    this.run = structuredClone(run);
    this.order = computeStepOrder(workflow);
  }

  private get(id: string): StepRecord {
    return getStepRecord(this.run, id);
  }

  private set(id: string, fields: Partial<StepRecord>): void {
    setOwn(this.run.steps, id, { ...this.get(id), ...fields });
  }

  private is(id: string, ...states: StepRecord["state"][]): boolean {
    return states.includes(this.get(id).state);
  }

  private listSteps(...states: StepRecord["state"][]): WorkflowStep[] {
    return this.workflow.steps.filter(({ id }) => this.is(id, ...states));
  }

  private isAfter(id: string, other: string): boolean {
    return this.order.findUpstream(id).has(other);
  }

  private listTargets(id: string, ...conditions: (string | undefined)[]): string[] {
    return (this.workflow.transitions ?? [])
      .filter(({ from, condition }) => from === id && conditions.includes(condition))
      .map(({ to }) => to);
  }

  private findProducer({ from, path }: Consumed): WorkflowStep | undefined {
    return this.workflow.steps.find((step) =>
      from === undefined ? listProduced(step).some((made) => path && made.path === path) : step.id === from,
    );
  }

  /** Where a step's result sends the run back to, if anywhere. */
  private findRetryTarget(id: string): string | undefined {
    const { result } = this.get(id);
    const back = this.listTargets(id, result, "always").filter((to) => !this.isAfter(to, id));
    if (result === "pass") return back.find((to) => (to === id || this.isAfter(id, to)) && !this.is(to, "pending"));
    return this.listTargets(id, result)[0] ?? back[0] ?? this.workflow.retry_policy?.retry_from ?? id;
  }

  private retry(returns: readonly (readonly [id: string, target: string])[]): void {
    const starts = returns.flat();
    const isRepeated = ({ id }: WorkflowStep) => starts.some((start) => id === start || this.isAfter(id, start));
    for (const step of this.workflow.steps.filter(isRepeated)) {
      this.set(step.id, { state: "pending", isDue: undefined, waitsFor: undefined });
      this.run.present = this.run.present.filter((path) => !listProduced(step).some((made) => made.path === path));
    }
    // A step that mends what failed may come later in the order, and goes first all the same.
    for (const [id, target] of returns.filter(([from, to]) => from !== to && !this.isAfter(from, to))) {
      this.set(id, { waitsFor: [target] });
      if (this.isAfter(target, id)) this.set(target, { isDue: true });
    }
    const retries = this.run.round++;
    const { backoff = "none" } = this.workflow.retry_policy ?? {};
    const seconds = BACKOFF_SECONDS * { none: 0, linear: retries, exponential: 2 ** (retries - 1) }[backoff];
    this.run.notBefore =
      seconds > 0 ? new Date(this.world.now + Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000).toISOString() : undefined;
  }

  /** A pass skips the steps on the way to its target. A failure that is final still leads to its own. */
  private goForward(id: string): void {
    const { result } = this.get(id);
    for (const target of this.listTargets(id, result, "always").filter((to) => this.isAfter(to, id))) {
      if (result !== "pass") this.set(target, { isDue: true });
      else
        for (const step of this.listSteps("pending"))
          if (this.isAfter(step.id, id) && this.isAfter(target, step.id)) this.set(step.id, { state: "skipped" });
    }
  }

  /** False while a retry waits for the steps that still run, so that one round covers all their failures. */
  private actOnResults(): boolean {
    const fresh = this.workflow.steps.map(({ id }) => id).filter((id) => this.get(id).isNew);
    const returns = fresh.flatMap((id) =>
      [this.findRetryTarget(id) ?? []].flat().map((target) => [id, target] as const),
    );
    const willRetry = returns.length > 0 && this.run.round < countRounds(this.workflow);
    if (willRetry && this.listSteps("running").length > 0) return false;
    if (willRetry) this.retry(returns);
    for (const id of fresh) {
      if (!this.is(id, "pending")) this.goForward(id);
      this.set(id, { isNew: undefined });
    }
    return true;
  }

  /** The steps that `step` still depends on: not those from which it takes only what an earlier run has left. */
  private listAwaited(step: WorkflowStep): string[] {
    const { isDue, waitsFor = [] } = this.get(step.id);
    const needed = this.order.listDependencies(step.id).filter((id) => {
      const taken = listConsumed(step).filter((artifact) => this.findProducer(artifact)?.id === id);
      return !this.areLeftFromEarlierRun(taken);
    });
    return isDue ? [] : [...waitsFor, ...needed.flatMap((id) => [id, ...this.order.findUpstream(id)])];
  }

  private areLeftFromEarlierRun(artifacts: readonly { path?: string }[]): boolean {
    return artifacts.length > 0 && artifacts.every(({ path }) => path !== undefined && this.run.present.includes(path));
  }

  private isWaiting(step: WorkflowStep): boolean {
    return this.listAwaited(step).some((id) => this.is(id, "pending", "running"));
  }

  private isCutOff(step: WorkflowStep): boolean {
    return this.listAwaited(step).some((id) => this.is(id, "failed", "dropped"));
  }

  /** What a step takes, and neither a producer has passed on nor the disk holds. */
  listUnmet(step: WorkflowStep): Consumed[] {
    return listConsumed(step).filter((artifact) => {
      const producer = this.findProducer(artifact)?.id;
      if (artifact.path !== undefined && this.world.onDisk.has(artifact.path)) return false;
      if (producer === undefined) return artifact.path !== undefined;
      // What a later step makes is there only in a later round.
      return producer !== step.id && !this.isAfter(producer, step.id) && this.is(producer, "pending", "running");
    });
  }

  /** What becomes of a pending step without anybody running it. */
  private findShortcut(step: WorkflowStep): StepRecord["state"] | undefined {
    if (this.isCutOff(step)) return step.optional ? "dropped" : undefined;
    if (this.isWaiting(step)) return undefined;
    const condition = parseCondition(step.run_if ?? "");
    const hasFailed = (this.get(step.id).result ?? "pass") !== "pass";
    if (condition?.fact === "round" && holds(condition, this.run.round) === false && !hasFailed) return "skipped";
    return this.areLeftFromEarlierRun(listProduced(step)) ? "reused" : undefined;
  }

  private takeShortcuts(): void {
    for (let isMoving = true; isMoving;) {
      isMoving = false;
      for (const step of this.listSteps("pending")) {
        const state = this.findShortcut(step);
        if (state) this.set(step.id, { state });
        isMoving ||= state !== undefined;
      }
    }
  }

  private handOut(steps: readonly WorkflowStep[]): void {
    const cleared = { isDue: undefined, waitsFor: undefined, alongside: [], before: undefined };
    for (const { id } of steps) this.set(id, { state: "running", attempts: this.get(id).attempts + 1, ...cleared });
    const running = this.listSteps("running").map(({ id }) => id);
    for (const id of running) {
      const together = new Set([...(this.get(id).alongside ?? []), ...running]);
      this.set(id, { alongside: [...together].filter((other) => other !== id) });
    }
  }

  private pickReady(open: readonly WorkflowStep[]): WorkflowStep[] {
    const ready = open.filter((step) => !this.isWaiting(step) && this.listUnmet(step).length === 0);
    const lacksFile = open.some((step) => this.listUnmet(step).some((artifact) => !this.findProducer(artifact)));
    if (ready.length > 0 || lacksFile || this.listSteps("running").length > 0) return ready;
    // Handoffs and transitions can make steps wait for each other, and then `depends_on` alone decides.
    return open.filter(({ id }) => this.get(id).isDue ?? !open.some((other) => this.isAfter(id, other.id))).slice(0, 1);
  }

  advance(): WorkflowRun {
    if (this.run.status !== "running" || !this.actOnResults()) return this.run;
    this.takeShortcuts();
    const pending = this.listSteps("pending");
    const willFail = pending.some((step) => this.isCutOff(step));
    const open = pending.filter(({ id }) => !willFail || this.get(id).isDue);
    if (secondsToWait(this.run, this.world.now) === 0) this.handOut(this.pickReady(open));
    if (open.length + this.listSteps("running").length === 0)
      this.run.status = willFail || this.listSteps("failed").some(({ optional }) => !optional) ? "failed" : "done";
    return this.run;
  }
}

/** Acts on the results that have come in, and starts every step that is ready. */
export const advance = (run: WorkflowRun, workflow: Workflow, world: World): WorkflowRun =>
  new Machine(run, workflow, world).advance();

export const listUnmetHandoffs = (run: WorkflowRun, workflow: Workflow, world: World, step: WorkflowStep): Consumed[] =>
  new Machine(run, workflow, world).listUnmet(step);

export function withResult(run: WorkflowRun, id: string, result: StepResult, summary: string | undefined): WorkflowRun {
  const { attempts } = getStepRecord(run, id);
  const record: StepRecord = { state: result === "pass" ? "passed" : "failed", attempts, result, summary, isNew: true };
  return { ...run, steps: { ...run.steps, [id]: record } };
}

export const toAborted = (run: WorkflowRun): WorkflowRun => ({
  ...run,
  status: "aborted",
  steps: mapValues(run.steps, (step) => (step.state === "running" ? { ...step, state: "pending" } : step)),
});
