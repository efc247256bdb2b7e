import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { shellWord } from "../../findings/wording.js";
import type { GitLocation } from "../../io/git/location.js";
import { commandScript } from "../../io/tree/installation.js";

/** Shell text that finds the launcher from any work tree, wherever the repository has been moved. */
export const LAUNCHER = '"$(git rev-parse --git-common-dir)/hooks/anamnesis"';

export const launcherFile = ({ commonFolder }: GitLocation): string => join(commonFolder, "hooks", "anamnesis");

/** The one file that names this installation. If that is gone a commit goes ahead, and a merge is left to git. */
export const launcherScript = (): string => `#!/bin/sh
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
  spawnSync("sh", [launcherFile(location), "--version"]).status === 0;
