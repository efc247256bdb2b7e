import { existsSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { info } from "../../findings/finding.js";
import type { GitLocation } from "../../io/git/location.js";
import { runGit } from "../../io/git/run.js";
import { addToScript, removeFromScript } from "./hook-script.js";
import { addToConfig, listManagerConfigs, removeFromConfig } from "./manager-config.js";
import { readRaw, type Tasks } from "./task.js";

/** Where git looks for the hook: `core.hooksPath` decides, and linked work trees share the main one's. */
function findActiveHook(location: GitLocation): string {
  const folder = runGit(location, ["rev-parse", "--git-path", "hooks"]).toString().replace(/\n$/, "");
  return resolve(location.top, folder, "pre-commit");
}

const isBelow = (folder: string, file: string) => file.startsWith(folder + sep);

/** husky's own script for the hook: above the folder of stubs that it points git at, or where it usually is. */
function findHuskyScript({ top, prefix }: GitLocation, active: string): string | undefined {
  const stubs = dirname(active);
  if (basename(stubs) === "_") return join(dirname(stubs), "pre-commit");
  const folder = [join(top, ".husky"), join(top, prefix, ".husky")].find((each) => existsSync(each));
  return folder && join(folder, "pre-commit");
}

/** The hook managers that the repository has files for, and whether each is switched on in this clone. */
function listManagers(location: GitLocation, active: string, activeText: string) {
  const managers = listManagerConfigs(location).map(({ manager, file }) => ({
    name: manager.name,
    isOn: manager.signature.test(activeText),
    hint: `${manager.name} install`,
    add: () => addToConfig(location, manager, file),
  }));
  const husky = findHuskyScript(location, active);
  if (husky === undefined) return managers;
  const isOn = husky === active || (existsSync(active) && isBelow(dirname(husky), active));
  const script = { file: husky, isShared: true, isSourced: husky !== active };
  const add = (): Tasks => ({ tasks: addToScript(location, script) });
  return [{ name: "husky", isOn, hint: "Install the project's packages, which switches it on.", add }, ...managers];
}

/** Adds the check where the repository's hooks are kept: with the manager that is in use, or else in the hook itself. */
export function addHook(location: GitLocation): Tasks {
  const active = findActiveHook(location);
  const text = readRaw(active) ?? "";
  const managers = listManagers(location, active, text);
  // A hook of the person's own shows that they do without the team's manager.
  const chosen = managers.find(({ isOn }) => isOn) ?? (text === "" ? managers[0] : undefined);
  if (!chosen) {
    const isShared = isBelow(location.top, active) && !isBelow(location.commonFolder, active);
    return { tasks: addToScript(location, { file: active, isShared }) };
  }
  const { name, isOn, hint } = chosen;
  const { tasks, findings = [] } = chosen.add();
  const message = `The check is one of ${name}'s steps, and ${name} is not switched on in this clone.`;
  return { tasks, findings: isOn ? findings : [...findings, info("git-hook-inactive", message, { hint })] };
}

/** Takes the check out of every place that it could have been put. */
export function removeHook(location: GitLocation): Tasks {
  const active = findActiveHook(location);
  const usual = join(location.commonFolder, "hooks", "pre-commit");
  // pre-commit and lefthook rename the hook that they find.
  const scripts = new Set([
    active,
    findHuskyScript(location, active) ?? active,
    usual,
    `${usual}.legacy`,
    `${usual}.old`,
  ]);
  const inScripts = [...scripts].flatMap((file) => removeFromScript(location, file));
  const inConfigs = listManagerConfigs(location).flatMap(({ manager, file }) =>
    removeFromConfig(location, manager, file),
  );
  return { tasks: [...inScripts, ...inConfigs] };
}
