import { relative, sep } from "node:path";
import { readLock } from "../../engine/state/lock.js";
import { refuse, unlessRefused, writeOutside } from "../../findings/finding.js";
import type { GitLocation } from "../../io/git/location.js";
import { requireGit } from "../../io/git/open.js";
import { hasGit } from "../../io/git/run.js";
import { LOCK } from "../../io/tree/layout.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { addDriver, isUsedByOthers, removeDriver } from "./driver.js";
import { addHook, removeHook } from "./hook.js";
import { formatLauncher, getLauncherPath, launcherWorks } from "./launcher.js";
import { rewrite, toRaw, type Tasks } from "./task.js";

export interface Setup extends Required<Tasks> {
  readonly location: GitLocation;
}

function locate(root: string, what: string): GitLocation {
  const location = requireGit(root, what);
  if (!hasGit()) refuse("git-missing", `${what} needs the git executable.`, { hint: "Put git on PATH." });
  if (/\p{Cc}/u.test(location.prefix))
    refuse("path-unsafe", "A hook cannot name a folder with a control character.", { hint: "Rename the folder." });
  return location;
}

/** With `keepsLauncher`, another installation that set the hook up stays in charge for as long as it works. */
export async function planInstall(tree: WorkTree, keepsLauncher = false): Promise<Setup> {
  const location = locate(tree.root, "git install");
  const lock = await unlessRefused(() => readLock(tree, LOCK));
  const units = Object.values(lock?.value.units ?? {});
  const managedFiles = [...new Set(units.filter(({ host }) => host !== "file").map(({ file }) => file))];
  return writeOutside(() => {
    const launcher =
      keepsLauncher && launcherWorks(location)
        ? []
        : rewrite(getLauncherPath(location), toRaw(formatLauncher()), "starts this installation", 0o755);
    const { tasks, findings = [] } = addHook(location);
    return { location, findings, tasks: [...launcher, ...tasks, ...addDriver(location, managedFiles)] };
  });
}

export function planUninstall(root: string): Setup {
  const location = locate(root, "git uninstall");
  return writeOutside(() => {
    const launcher = isUsedByOthers(location) ? [] : rewrite(getLauncherPath(location), undefined, "is deleted");
    return { location, findings: [], tasks: [...removeHook(location).tasks, ...removeDriver(location), ...launcher] };
  });
}

export function performSetup({ tasks }: Setup): void {
  for (const task of tasks) writeOutside(() => task.perform());
}

/** A file's path from the top of the work tree, unless it lies outside. */
export const toShownPath = ({ top }: GitLocation, file: string): string =>
  file.startsWith(top + sep) ? relative(top, file) : file;

export const formatTasks = ({ location, tasks }: Setup): string[] =>
  tasks.map(({ file, what }) => `${toShownPath(location, file)} ${what}`);
