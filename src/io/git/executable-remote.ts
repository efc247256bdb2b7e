import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Connection, Remote } from "./remote.js";

/** A hook inherits these variables, and they would aim git at the project's repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|PREFIX)$/;

const SETTINGS = ["protocol.ext.allow=never", "gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false"];

const isProgress = (line: string) => /^(?:remote: )?(?:\w+ (?:objects|deltas):|Total \d)/.test(line);

/** Fetches through the user's own git, so that SSH keys, credential helpers, proxies and `insteadOf` all apply. */
export function executableRemote({ address, gitdir, progress, fail }: Connection): Remote {
  async function run(name: string, options: readonly string[], refs: readonly string[] = []): Promise<string> {
    const inherited = Object.entries(process.env).filter(([variable]) => !REPOSITORY_VARIABLES.test(variable));
    const args = [`--git-dir=${gitdir}`, ...SETTINGS.flatMap((setting) => ["-c", setting]), name, ...options];
    const git = spawn("git", [...args, "--", address, ...refs], {
      cwd: gitdir,
      env: { ...(!process.stderr.isTTY && { GIT_TERMINAL_PROMPT: "0" }), ...Object.fromEntries(inherited) },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let complaint = "";
    git.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      complaint += chunk;
      const latest = chunk.split(/[\r\n]/).findLast(isProgress);
      if (latest) progress(latest.trim(), true);
    });
    const [output] = await Promise.all([text(git.stdout), once(git, "close")]);
    if (git.exitCode === 0) return output;
    const lines = complaint.split(/[\r\n]/).filter((line) => line.trim() !== "" && !isProgress(line));
    const [cause = `git ${name} failed`] = lines.filter((line) => !/^(?:warning|hint):/i.test(line));
    return fail(cause.replace(/^(?:fatal|error): /, "").trim());
  }

  return {
    async refs() {
      const listing = await run("ls-remote", []);
      return new Map(Array.from(listing.matchAll(/^(\w+)\t(.+)$/gm), ([, id = "", name = ""]) => [name, id]));
    },
    async fetch(wanted) {
      await run("fetch", ["--progress", "--no-tags", "--no-recurse-submodules", "--update-shallow"], wanted);
    },
  };
}
