import { spawnSync } from "node:child_process";
import { refuse } from "../findings/refusal.js";
import type { GitLocation, Repository } from "./repository.js";

export const hasGit = (): boolean => spawnSync("git", ["--version"]).status === 0;

export function executableRepository({ top, prefix }: GitLocation): Repository {
  function git(...args: string[]): Buffer {
    const { status, stdout, stderr } = spawnSync("git", ["--literal-pathspecs", "--no-optional-locks", ...args], {
      cwd: top,
      maxBuffer: Infinity,
    });
    if (status === 0) return stdout;
    return refuse("git-failed", `git ${args[0]} failed: ${String(stderr).trim()}`, {
      hint: "Check that `git status` works here.",
    });
  }

  return {
    async tracked(paths) {
      const listing = git("ls-files", "-z", "--", ...paths.map((path) => prefix + path)).toString();
      return listing.split("\0").flatMap((path) => (path === "" ? [] : [path.slice(prefix.length)]));
    },
    async *versionsOf(path) {
      const log = git("log", "--all", "--full-history", "-m", "--format=", "--raw", "--no-abbrev", "--", prefix + path);
      const blobs = Array.from(log.toString().matchAll(/^:\d+ 100\d+ \w+ (\w+) /gm), ([, blob = ""]) => blob);
      for (const blob of new Set(blobs)) yield git("cat-file", "blob", blob);
    },
  };
}
