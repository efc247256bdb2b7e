import fs from "node:fs";
import { join } from "node:path";
import { error, type Finding } from "../../findings/finding.js";
import { Exit, mapOrRefuse, Refusal, systemCode } from "../../findings/refusal.js";
import { BACKUPS, JOURNALS } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES, refuseOverLimit } from "../../io/tree/limits.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { refuseIrregular, resolvePath } from "../../io/tree/paths.js";
import { workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { discardFolder, ensureIgnoredFolder, putFile } from "./disk.js";
import { interruptedRuns, rollBack } from "./recovery.js";
import { withRunLock } from "./run-lock.js";
import { nextRunName, runNames, writeRun, type Transition } from "./runs.js";

export interface WriteRequest {
  /** Shown by `undo --list`. */
  readonly command: string;
  readonly changes: readonly FileChange[];
  /** How many backups to keep; 0 keeps all. */
  readonly retention: number;
  /** The backup that this run takes back. */
  readonly undoes?: string;
}

const unwritable = (findings: readonly Finding[]) => new Refusal(findings, Exit.unwritable);

const areSame = (a: Buffer | undefined, b: Buffer | undefined) => (a && b ? a.equals(b) : a === b);

function writeFailure(thrown: unknown, outcome: string, file?: string): unknown {
  const code = systemCode(thrown);
  if (code === undefined) return thrown;
  const hint =
    code === "ENOSPC"
      ? "Free some disk space, then run the command again."
      : "Check the permissions of the file and its folder.";
  return unwritable([error("write-failed", `Writing failed (${code}). ${outcome}`, { file, hint })]);
}

/** Takes back what an interrupted run wrote. Every command that writes calls this before it reads anything. */
export async function recover(root: string): Promise<Finding[]> {
  if ((await interruptedRuns(root)).length === 0) return [];
  try {
    return await withRunLock(root, async () => {
      const findings: Finding[] = [];
      for (const name of (await interruptedRuns(root)).toReversed()) findings.push(...(await rollBack(root, name)));
      return findings;
    });
  } catch (thrown) {
    throw writeFailure(thrown, "An interrupted run could not be taken back yet.");
  }
}

async function transitionFor(tree: WorkTree, { path, bytes, mode, setsMode }: FileChange): Promise<Transition[]> {
  const entry = await tree.entry(path);
  if ((await resolvePath(tree, path)) !== path || (entry && entry.kind !== "file")) refuseIrregular(path);
  refuseOverLimit(path, bytes?.length ?? 0, MANAGED_FILE_BYTES);
  const before = await tree.read(path, MANAGED_FILE_BYTES);
  const newMode = entry && bytes && setsMode && mode !== entry.mode ? mode : undefined;
  if (areSame(before, bytes) && newMode === undefined) return [];
  return [{ path, before, after: bytes, mode: entry?.mode ?? mode, newMode }];
}

/** A rename would replace a read-only file without complaint, so the mode is checked here. */
function refuseReadOnly(transitions: readonly Transition[]): void {
  const findings = transitions
    .filter(({ before, mode = 0o200 }) => before && (mode & 0o200) === 0)
    .map(({ path }) =>
      error("read-only", "This file is read-only, so nothing was written.", {
        file: path,
        line: 1,
        hint: "Make it writable, then run the command again.",
      }),
    );
  if (findings.length > 0) throw unwritable(findings);
}

async function refuseIfChanged(tree: WorkTree): Promise<void> {
  const hint = "Run the command again.";
  const findings = tree.changedSinceRead().map((file) =>
    error("changed-since-plan", "This file changed while the run was being planned, so nothing was written.", {
      file,
      hint,
    }),
  );
  if ((await interruptedRuns(tree.root)).length > 0) {
    findings.push(
      error("changed-since-plan", "Another run was interrupted while this one was being planned.", { hint }),
    );
  }
  if (findings.length > 0) throw unwritable(findings);
}

async function commit(
  root: string,
  name: string,
  request: WriteRequest,
  transitions: readonly Transition[],
): Promise<void> {
  const journal = `${JOURNALS}/${name}`;
  let current: string | undefined;
  try {
    fs.mkdirSync(join(root, journal), { recursive: true });
    writeRun(root, journal, { command: request.command, undoes: request.undoes }, transitions);
    for (const { path, after, mode, newMode } of transitions)
      putFile(root, { path: (current = path), bytes: after, mode: newMode ?? mode, setsMode: newMode !== undefined });

    const written = workTree(root);
    for (const { path, after } of transitions) {
      if (areSame(await written.read((current = path), MANAGED_FILE_BYTES), after)) continue;
      throw unwritable([
        error("write-failed", "This file does not hold what was just written to it.", {
          file: path,
          hint: "Run the command again.",
        }),
      ]);
    }
    current = undefined;
    ensureIgnoredFolder(root, BACKUPS);
    fs.renameSync(join(root, journal), join(root, BACKUPS, name));
  } catch (thrown) {
    const rolledBack = !fs.existsSync(join(root, journal)) || (await rollBack(root, name).catch(() => undefined));
    throw writeFailure(
      thrown,
      rolledBack ? "Everything was put back." : "The next command that writes puts everything back.",
      current,
    );
  }
}

function pruneBackups(root: string, backups: readonly string[], retention: number): void {
  try {
    for (const name of retention === 0 ? [] : backups.slice(0, -retention)) discardFolder(root, `${BACKUPS}/${name}`);
  } catch (thrown) {
    // The run itself is complete, and the next one prunes again.
    if (systemCode(thrown) === undefined) throw thrown;
  }
}

/**
 * The one writer. `tree` is the view that the changes were planned from. All of them are written, with a backup, or
 * none is. Gives the backup's name, or undefined if there was nothing to write.
 */
export async function writeChanges(tree: WorkTree, request: WriteRequest): Promise<string | undefined> {
  const { root } = tree;
  const transitions = (await mapOrRefuse(request.changes, (change) => transitionFor(tree, change))).flat();
  // An undo is recorded even if the files are back already, so that the next one moves on to the run before.
  if (transitions.length === 0 && request.undoes === undefined) return undefined;
  refuseReadOnly(transitions);

  let committed: string | undefined;
  try {
    await withRunLock(root, async () => {
      await refuseIfChanged(tree);
      const backups = await runNames(workTree(root), BACKUPS);
      const name = nextRunName(backups);
      await commit(root, name, request, transitions);
      committed = name;
      pruneBackups(root, [...backups, name], request.retention);
    });
  } catch (thrown) {
    if (committed === undefined) throw writeFailure(thrown, "Nothing was changed.");
  }
  return committed;
}
