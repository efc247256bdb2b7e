import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { refuse } from "../../findings/finding.js";
import { memo } from "../tree/memo.js";
import { gitEnvironment, type GitLocation } from "./location.js";

export const GIT_OPTIONS = ["--literal-pathspecs", "--no-optional-locks"];

const isProgram = (file: string) => existsSync(file) && statSync(file).isFile();

const holdsGit = memo((path) =>
  path.split(delimiter).some((folder) => ["git", "git.exe"].some((name) => isProgram(join(folder, name)))),
);

export const hasGit = (): boolean => holdsGit(process.env.PATH ?? "");

export function gitFailed(what: string, complaint: string): never {
  return refuse("git-failed", `git ${what} failed: ${complaint.trim().split("\n")[0]}`, {
    hint: "Check that `git status` works here.",
  });
}

/** Runs git at the top of the work tree. `answers` are the exit codes, besides 0, that are no failure. */
export function runGit(
  location: GitLocation,
  args: readonly string[],
  { input = "", answers = [] }: { readonly input?: string; readonly answers?: readonly number[] } = {},
): Buffer {
  const { status, stdout, stderr, error } = spawnSync("git", [...GIT_OPTIONS, ...args], {
    cwd: location.top,
    env: gitEnvironment(location),
    input,
    maxBuffer: Infinity,
  });
  if (status === 0 || (status !== null && answers.includes(status))) return stdout;
  return gitFailed(args[0] ?? "", status === null && error ? error.message : String(stderr));
}
