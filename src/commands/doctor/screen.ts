import { attempt, Refusal, type Finding } from "../../findings/finding.js";
import { joinWords } from "../../findings/wording.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { workTree } from "../../io/tree/work-tree.js";
import { listReviewableChanges, SEVERITY_COLOURS } from "../../terminal/report.js";
import { filesView } from "../../terminal/screen/diff-view.js";
import { findingsView } from "../../terminal/screen/findings-view.js";
import { span, type Line } from "../../terminal/screen/lines.js";
import { BLANK, row, Scroller, type Row } from "../../terminal/screen/pane.js";
import { DOWN, UP, type Controls, type KeyHint, type Screen, type View } from "../../terminal/screen/screen.js";
import { getSubject, type DoctorOptions, type Problem, type Repair } from "./examination.js";
import { identifyProblem, runCheckup, writeRepair, type Checkup, type Repaired } from "./repair.js";

const getKey = (repair: Repair, index: number) => repair.key ?? String(index + 1);

/** `doctor`: one problem at a time, with the diff of each way to repair it. A repair is written at once. */
export class DoctorScreen implements Screen<undefined> {
  readonly done = {
    repaired: new Array<Repaired>(),
    changes: new Array<FileChange>(),
    backups: new Array<string>(),
    findings: new Array<Finding>(),
  };
  private readonly passed = new Set<string>();
  private readonly scroller = new Scroller();
  private rows: Row[] = [];
  private notice: Line | undefined;

  private constructor(
    private current: Checkup,
    private readonly options: DoctorOptions,
  ) {}

  static async open(first: Checkup, options: DoctorOptions): Promise<DoctorScreen> {
    const screen = new DoctorScreen(first, options);
    await screen.present();
    return screen;
  }

  private get waiting(): Problem[] {
    return this.current.problems.filter(
      (problem) => problem.repairs.length > 0 && !this.passed.has(identifyProblem(problem)),
    );
  }

  private async present(): Promise<void> {
    const [problem] = this.waiting;
    this.scroller.reset();
    if (!problem) return;
    const { finding, repairs } = problem;
    const ways = repairs.map((repair, index) => this.preview(repair, repairs.length > 1 ? getKey(repair, index) : "y"));
    this.rows = [...findingsView([finding], false), BLANK, ...(await Promise.all(ways)).flat()];
  }

  private async preview(repair: Repair, key: string): Promise<Row[]> {
    const title = row([span(repair.label, { bold: true })], [span(`${key}  `, { bold: true, colour: "cyan" })]);
    const files = await attempt(async () => listReviewableChanges(this.current.tree, await repair.changes()));
    if (files instanceof Refusal) return [title, ...findingsView(files.findings)];
    if (files.length > 0) return [title, ...filesView(files)];
    const lines = repair.outside?.lines ?? ["Only the lock and the bases change."];
    return [title, ...lines.map((line) => row([span(line, { dim: true })])), BLANK];
  }

  private async lookAgain(): Promise<void> {
    this.current = await runCheckup(workTree(this.current.tree.root), this.options);
    await this.present();
  }

  view(): View {
    const { waiting, done, scroller, notice } = this;
    const [problem] = waiting;
    const entry = (mark: string, each: Problem, isCurrent = false): Line => [
      span(mark, { bold: true }),
      span(each.finding.code, { colour: SEVERITY_COLOURS[each.finding.severity], inverse: isCurrent }),
      span(` ${getSubject(each)}`, { dim: true }),
    ];
    const skipped = this.current.problems.filter((each) => this.passed.has(identifyProblem(each)));
    const lines = [
      ...done.repaired.map((each) => entry(" ✓ ", each.problem)),
      ...skipped.map((each) => entry(" – ", each)),
      ...waiting.map((each) => entry(each === problem ? " > " : "   ", each, each === problem)),
    ];
    const repairs = problem?.repairs ?? [];
    const choices = repairs.map((repair, index): KeyHint => [getKey(repair, index), repair.label]);
    const keys: KeyHint[] = repairs.length === 1 ? [["y", "repair"]] : choices;
    return {
      title: [span("anamnesis doctor", { bold: true })],
      state: [span(`${done.repaired.length} repaired, ${waiting.length} to go`)],
      list: { lines: lines.map((line) => () => line), selected: lines.length - waiting.length },
      pane: () => (problem ? this.rows : [row([span("Nothing is left to repair.")])]),
      scroller,
      notice,
      keys: () => [
        [...keys, ["n", "skip"]],
        [
          ["↑↓ space/b", "scroll"],
          ["q", "stop"],
        ],
      ],
    };
  }

  async poll(): Promise<boolean> {
    const [changed] = this.current.tree.changedSinceRead();
    if (changed === undefined) return false;
    await this.lookAgain();
    this.notice = [span(` ${changed} changed on disk, so this was checked again.`, { colour: "yellow" })];
    return true;
  }

  private async repair(chosen: Repaired): Promise<void> {
    const { done } = this;
    const written = await attempt(() => writeRepair(this.current, chosen, done.backups.length === 0));
    if (written instanceof Refusal) {
      this.notice = [span(` ${written.findings[0]?.file ?? ""} ${written.message}`, { colour: "red" })];
      return;
    }
    done.repaired.push(chosen);
    done.changes.push(...written.changes);
    done.findings.push(...written.findings);
    if (written.backup !== undefined) done.backups.push(written.backup);
    await this.lookAgain();
  }

  async press(key: string, controls: Controls<undefined>): Promise<void> {
    const [problem] = this.waiting;
    this.notice = undefined;
    if (key === "q" || !problem) return controls.close(undefined);
    if (this.scroller.press(UP.includes(key) ? "K" : DOWN.includes(key) ? "J" : key)) return;

    const { repairs } = problem;
    const repair =
      key === "y" && repairs.length === 1
        ? repairs[0]
        : repairs.find((each, index) => key === each.key || key === String(index + 1));
    if (key === "y" && !repair) {
      const keys = joinWords(repairs.map(getKey), "or");
      this.notice = [span(` There are several ways: press ${keys}.`, { colour: "yellow" })];
    }
    if (key === "n") {
      this.passed.add(identifyProblem(problem));
      await this.present();
    } else if (repair && !(await this.poll())) await this.repair({ problem, repair });
    if (this.waiting.length === 0) controls.close(undefined);
  }
}
