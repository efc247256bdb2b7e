import { existsSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { info } from "../../findings/finding.js";
import type { GitLocation } from "../../io/git/location.js";
import { runGit } from "../../io/git/run.js";
import { addToScript, removeFromScript } from "./hook-script.js";
import { addToConfig, findManagerConfig, MANAGERS, removeFromConfig } from "./manager-config.js";
import { rawText, type Tasks } from "./task.js";

/** Where git looks for the hook: `core.hooksPath` decides, and linked work trees share the main one's. */
const activeHook = (location: GitLocation) =>
  resolve(
    location.top,
    runGit(location, ["rev-parse", "--git-path", "hooks"]).toString().replace(/\n$/, ""),
    "pre-commit",
  );

const isBelow = (folder: string, file: string) => file.startsWith(folder + sep);

/** husky's own script for the hook: above the folder of stubs that it points git at, or where it usually is. */
function huskyScript({ top, prefix }: GitLocation, active: string): string | undefined {
  const stubs = dirname(active);
  if (basename(stubs) === "_") return join(dirname(stubs), "pre-commit");
  const folder = [join(top, ".husky"), join(top, prefix, ".husky")].find((each) => existsSync(each));
  return folder && join(folder, "pre-commit");
}

const switchedOff = (manager: string, hint: string) =>
  info(
    "git-hook-inactive",
    `The check is one of ${manager}'s steps, and ${manager} is not switched on in this clone.`,
    { hint },
  );

/** Adds the check where the repository's hooks are kept: with the manager that is in use, or else in the hook itself. */
export function addHook(location: GitLocation): Tasks {
  const active = activeHook(location);
  const text = rawText(active) ?? "";
  const husky = huskyScript(location, active);
  const candidates = [
    ...(husky === undefined
      ? []
      : [
          {
            isOn: husky === active || (existsSync(active) && isBelow(dirname(husky), active)),
            add: (): Tasks => ({
              tasks: addToScript(location, { file: husky, isShared: true, isSourced: husky !== active }),
            }),
            off: switchedOff("husky", "Install the project's packages, which switches it on."),
          },
        ]),
    ...MANAGERS.flatMap((manager) => {
      const file = findManagerConfig(location, manager);
      const off = switchedOff(manager.name, `${manager.name} install`);
      return file ? [{ isOn: manager.signature.test(text), add: () => addToConfig(location, manager, file), off }] : [];
    }),
  ];
  // A hook of the person's own shows that they do without the team's manager.
  const chosen = candidates.find(({ isOn }) => isOn) ?? (text === "" ? candidates[0] : undefined);
  if (!chosen) {
    const isShared = isBelow(location.top, active) && !isBelow(location.commonFolder, active);
    return { tasks: addToScript(location, { file: active, isShared }) };
  }
  const { tasks, findings = [] } = chosen.add();
  return { tasks, findings: chosen.isOn ? findings : [...findings, chosen.off] };
}

/** Takes the check out of every place that it could have been put. */
export function removeHook(location: GitLocation): Tasks {
  const active = activeHook(location);
  const usual = join(location.commonFolder, "hooks", "pre-commit");
  // pre-commit and lefthook rename the hook that they find.
  const scripts = new Set([active, huskyScript(location, active) ?? active, usual, `${usual}.legacy`, `${usual}.old`]);
  return {
    tasks: [
      ...[...scripts].flatMap((file) => removeFromScript(location, file)),
      ...MANAGERS.flatMap((manager) => {
        const file = findManagerConfig(location, manager);
        return file ? removeFromConfig(location, manager, file) : [];
      }),
    ],
  };
}
