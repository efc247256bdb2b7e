import { unlessRefused, warning } from "../../findings/finding.js";
import { BASES, LOCK } from "../../io/tree/layout.js";
import { withPending, type WorkTree } from "../../io/tree/work-tree.js";
import { classifyUnit } from "../check/drift.js";
import { withMigration, type Project } from "../project.js";
import { parseLock } from "../state/lock-file.js";
import { isBaseLost, readRecorded } from "../state/read-state.js";
import { followLinks } from "../write/prepare-changes.js";
import { hashBytes } from "../write/runs.js";
import { openPastFiles, type PastFiles, type PastVersion } from "./past-versions.js";
import { rebuildLock } from "./rebuild-lock.js";

/** The last lock in git that can be read. */
export async function findLockInGit(past: PastFiles): Promise<PastVersion | undefined> {
  for await (const version of past.readFromGit(LOCK)) {
    if (await unlessRefused(() => parseLock(LOCK, version.bytes))) return version;
  }
  return undefined;
}

/** The lock that this clone's runs made of git's, which may never have been committed. */
async function findLockInBackups(past: PastFiles, inGit: PastVersion | undefined): Promise<PastVersion | undefined> {
  const changes = past.listChanges(LOCK);
  const start = inGit ? changes.findLastIndex(({ before }) => before === hashBytes(inGit.bytes)) : 0;
  const bytes = start < 0 ? undefined : await changes.at(-1)?.read("after");
  return bytes && !inGit?.bytes.equals(bytes) ? { bytes, source: "the last backup" } : undefined;
}

/** How far the files are from what the lock in `tree` records. Undefined if nothing is left of what it records. */
async function measureMisfit(tree: WorkTree): Promise<number | undefined> {
  const state = await readRecorded(tree);
  const units = [...state.units.values()].filter(({ record }) => record?.base !== undefined);
  if (units.length > 0 && state.broken.length === 0 && !units.some(({ ours, base }) => ours ?? base)) return undefined;
  const drifted = units.filter((unit) => ["edited", "missing"].includes(classifyUnit(unit, [])));
  return drifted.length + units.filter(isBaseLost).length;
}

function withNote(project: Project, tree: WorkTree, message: string): Project {
  return withMigration(project, tree, [warning("lock-missing", message, { file: LOCK })]);
}

/** Gives a project that has lost its lock the one that fits its files best, as a pending change. */
export async function recoverLock(project: Project): Promise<Project> {
  const past = await openPastFiles(project.tree);
  const inGit = await findLockInGit(past);
  const candidates: { tree: WorkTree; source: string; misfit: number }[] = [];
  for (const { bytes, source } of [await findLockInBackups(past, inGit), inGit].filter((each) => each !== undefined)) {
    const tree = withPending(project.tree, await followLinks(project.tree, [{ path: LOCK, bytes }]));
    const misfit = await unlessRefused(() => measureMisfit(tree));
    if (misfit !== undefined) candidates.push({ tree, source, misfit });
  }
  const [best] = candidates.sort((a, b) => a.misfit - b.misfit);
  if (best) return withNote(project, best.tree, `The lock was missing, and is recovered from ${best.source}.`);

  // With no bases either, the project has yet to be rendered.
  if ((await project.tree.list(BASES)).length === 0) return project;
  const rebuilt = await unlessRefused(() => rebuildLock(project));
  if (!rebuilt) return project;
  const pins = Object.keys(rebuilt.libraries.pins).length > 0 ? " Each git library is pinned anew." : "";
  return withNote(project, rebuilt.tree, `The lock was missing, and is rebuilt from the bases.${pins}`);
}
