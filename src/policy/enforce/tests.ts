import { stripVTControlCharacters } from "node:util";
import { runCommand, type CommandResult } from "../../io/run-command.js";
import { getOrMake } from "../../io/tree/memo.js";
import type { BoundCommand } from "../dna/bindings.js";
import { NO_SETTINGS, SETTINGS } from "../local-state.js";

/** A number of failing tests, or null for some, where the runner gives no count. */
type Failures = number | null;

/** Test runners end with a summary: "2 failed", "2 failing", "2 failures", "# fail 2" or "Failures: 2". */
export function countFailures({ outcome, output }: Pick<CommandResult, "outcome" | "output">): Failures {
  if (outcome === "passed") return 0;
  const counts = stripVTControlCharacters(output).matchAll(
    /\b(\d{1,9}) (?:tests? )?fail(?:ed|ing|ures?)\b|\bfail(?:ed|ures)?[:= ] ?(\d{1,9})\b/gi,
  );
  const [, before, after] = [...counts].at(-1) ?? [];
  return Number(before ?? after) || null;
}

const isWorse = (now: Failures, baseline: Failures): boolean => baseline !== null && (now === null || now > baseline);

const runs = new WeakMap<BoundCommand, Promise<CommandResult>>();

/** A checkpoint, a post-check and a threshold may all ask for one check. The bindings are read anew for each question. */
export const runCheck = (root: string, check: BoundCommand): Promise<CommandResult> =>
  getOrMake(runs, check, () => runCommand(check.command, { cwd: root, seconds: check.seconds }));

interface TestRun {
  readonly ran: CommandResult;
  /** Absent if the tests could not be run. */
  readonly failures?: Failures;
}

async function runTests(root: string, tests: BoundCommand): Promise<TestRun> {
  const ran = await runCheck(root, tests);
  return ran.outcome === "passed" || ran.outcome === "failed" ? { ran, failures: countFailures(ran) } : { ran };
}

const saveBaseline = (root: string, baseline: Failures) =>
  SETTINGS.change(root, (settings = NO_SETTINGS) => ({ ...settings, baseline }));

export async function recordBaseline(root: string, tests: BoundCommand): Promise<TestRun> {
  const result = await runTests(root, tests);
  if (result.failures !== undefined) await saveBaseline(root, result.failures);
  return result;
}

/** Whether more tests fail than in the baseline, which is none until one is recorded, and only goes down by itself. */
export async function detectRegression(
  root: string,
  tests: BoundCommand,
): Promise<TestRun & { isRegression?: boolean }> {
  const { baseline = 0 } = (await SETTINGS.read(root)) ?? {};
  const { ran, failures } = await runTests(root, tests);
  if (failures === undefined) return { ran };
  if (isWorse(baseline, failures) && (failures === 0 || baseline !== null)) await saveBaseline(root, failures);
  return { ran, isRegression: isWorse(failures, baseline) };
}
