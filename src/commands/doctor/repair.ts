import { withOrigins } from "../../engine/history/attribution.js";
import { transact, type Write } from "../../engine/write/write.js";
import { attempt, Refusal, type Finding } from "../../findings/finding.js";
import { command, formatWays, toLibraryFlags } from "../../findings/wording.js";
import { withAbsentFiles } from "../../io/git/sparse.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { withPending, workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { GENERATORS } from "../generators.js";
import { diagnose } from "./diagnose.js";
import { examine, getSubject, type DoctorOptions, type Problem, type Repair } from "./examination.js";

export interface Checkup {
  readonly tree: WorkTree;
  readonly problems: readonly Problem[];
  readonly hasAgentfile: boolean;
}

export interface Repaired {
  readonly problem: Problem;
  readonly repair: Repair;
}

export const identifyProblem = (problem: Problem): string => `${problem.finding.code} ${getSubject(problem)}`;

export async function runCheckup(present: WorkTree, options: DoctorOptions): Promise<Checkup> {
  const tree = await withAbsentFiles(present);
  const examination = await examine(tree, options);
  const found = await diagnose(examination);
  const plain = found.map(({ finding }) => finding);
  const findings = await withOrigins(tree, plain, GENERATORS);
  const problems = found.map((problem, index) => ({ ...problem, finding: findings[index] ?? problem.finding }));
  return { tree, problems, hasAgentfile: examination.agentfiles.length > 0 };
}

/** A problem's finding, with the command for each repair as its hint. */
export function withCommands(problem: Problem, { library = [] }: DoctorOptions): Finding {
  const { finding, repairs } = problem;
  if (repairs.length === 0) return finding;
  const ways = repairs.map((repair): [string, string] => {
    const words = repair.isSafe ? ["--fix"] : ["--repair", repair.name, getSubject(problem)];
    return [repair.label, repair.command ?? command("doctor", ...words, ...toLibraryFlags(library))];
  });
  if (finding.hint && !finding.hint.includes("anamnesis ")) ways.push(["or", finding.hint]);
  return { ...finding, hint: formatWays(...ways) };
}

/** Writes one repair as a run of its own. Only the first of a session prunes, so that none loses its backup to the next. */
export const writeRepair = ({ tree }: Checkup, { problem, repair }: Repaired, isFirst: boolean) =>
  transact(tree.root, "doctor", async (write) => {
    // Every transaction starts by taking an interrupted run back.
    const changes = problem.finding.code === "interrupted" ? [] : await repair.changes();
    repair.outside?.perform();
    return {
      changes,
      backup: await write(tree, changes, { keepsAllBackups: !isFirst }),
      findings: new Array<Finding>(),
    };
  });

/** Makes each repair that `pick` chooses, looking again after each, and writes them all as one run. */
export async function repairAll(
  root: string,
  options: DoctorOptions,
  pick: (problem: Problem) => Repair | undefined,
  write: Write,
) {
  const disk = await withAbsentFiles(workTree(root));
  const changes = new Map<string, FileChange>();
  const tried = new Set<string>();
  const repaired: Repaired[] = [];
  const findings: Finding[] = [];
  let current = await runCheckup(disk, options);

  for (;;) {
    const problem = current.problems.find((each) => !tried.has(identifyProblem(each)) && pick(each));
    const repair = problem && pick(problem);
    if (!problem || !repair) break;
    tried.add(identifyProblem(problem));
    const made = await attempt(() => (repair.outside?.perform(), repair.changes()));
    if (made instanceof Refusal) {
      findings.push(...made.findings);
      continue;
    }
    for (const change of made) changes.set(change.path, change);
    repaired.push({ problem, repair });
    current = await runCheckup(withPending(disk, [...changes.values()]), options);
  }
  const backup = await write(disk, [...changes.values()]);
  return { repaired, changes: [...changes.values()], backup, findings };
}
