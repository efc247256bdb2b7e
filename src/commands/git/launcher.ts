import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { shellWord } from "../../findings/wording.js";
import type { GitLocation } from "../../io/git/location.js";
import { commandScript } from "../../io/tree/installation.js";

/** Shell text that finds the launcher from any work tree, wherever the repository has been moved. */
export const LAUNCHER = '"$(git rev-parse --git-common-dir)/hooks/anamnesis"';

export const getLauncherPath = ({ commonFolder }: GitLocation): string => join(commonFolder, "hooks", "anamnesis");

/** The one file that names this installation. If that is gone a commit goes ahead, and a merge is left to git. */
export const formatLauncher = (): string => `#!/bin/sh
# Written by \`anamnesis git install\`, for the pre-commit check and the merge driver.
node=${shellWord(process.execPath)}
script=${shellWord(commandScript())}
[ -x "$node" ] || node=$(command -v node)
[ -n "$node" ] && [ -f "$script" ] && exec "$node" "$script" "$@"
command -v anamnesis >/dev/null && exec anamnesis "$@"
printf '%s\\n' "anamnesis was skipped: it is no longer at $script." "Install it, then run: anamnesis git install" >&2
[ "$1" = check ]
`;

export const launcherWorks = (location: GitLocation): boolean =>
  spawnSync("sh", [getLauncherPath(location), "--version"]).status === 0;

const CHECK_ARGUMENTS = "check --staged --if-present";

/** For a hook that only this person has, which may serve other repositories too: there it does nothing. */
const PERSONAL_STEP = `run=${LAUNCHER}; test ! -x "$run" || exec "$run" ${CHECK_ARGUMENTS} -C "$1"`;

/** For a file that the team shares, where a teammate may have the package and no launcher, or neither. */
const SHARED_STEP =
  `for run in ${LAUNCHER} "$1/node_modules/.bin/anamnesis" node_modules/.bin/anamnesis anamnesis; ` +
  `do command -v "$run" >/dev/null && exec "$run" ${CHECK_ARGUMENTS} -C "$1"; done; ` +
  `echo "anamnesis is not installed, so its check was skipped." >&2`;

const quoteFolder = ({ prefix }: GitLocation) => shellWord(`./${prefix}`.slice(0, -1));

/** The pre-commit check as one command, which holds no path of this machine and downloads nothing. */
export const formatStepCommand = (location: GitLocation, isShared: boolean): string =>
  `sh -c '${isShared ? SHARED_STEP : PERSONAL_STEP}' anamnesis ${quoteFolder(location)}`;

export const formatStepLine = (location: GitLocation, isShared: boolean): string =>
  `${formatStepCommand(location, isShared)} || exit $?`;

/** Whether a line of a shell script is this project's step. */
export const isStepLine = (location: GitLocation, line: string): boolean =>
  line.trimStart().startsWith("sh -c '") && line.trimEnd().endsWith(`' anamnesis ${quoteFolder(location)} || exit $?`);

/** What a hook manager calls the step. Each project in a repository has its own. */
export const nameStep = ({ prefix }: GitLocation): string =>
  `anamnesis-${prefix}`.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/-$/, "");
