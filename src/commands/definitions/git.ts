import type { Command } from "commander";
import type { Define } from "../define.js";

export function defineGitCommands(program: Command, define: Define): void {
  const git = program.command("git").description("set up the pre-commit check and the merge driver");

  define(
    git
      .command("install")
      .summary("set up the check and the merge driver in this clone")
      .description(
        "Adds the check to the pre-commit hook, or to husky, lefthook or pre-commit, and registers the merge driver. An existing hook keeps working.",
      ),
    async (_args, flags) => (await import("../git/command.js")).gitInstall(flags),
  );

  define(git.command("uninstall").description("take the check and the merge driver out"), async (_args, flags) =>
    (await import("../git/command.js")).gitUninstall(flags),
  );

  define(
    git
      .command("merge-driver")
      .description("merge one managed file by its structure; git calls this")
      .argument("<base>", "the common ancestor's version (%O)")
      .argument("<ours>", "this branch's version, which the result replaces (%A)")
      .argument("<theirs>", "the other branch's version (%B)")
      .argument("[path]", "the file's path in the repository (%P)"),
    async (files) => (await import("../git/merge-driver.js")).mergeDriver(files),
  );
}
