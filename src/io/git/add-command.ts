import { join, relative } from "node:path";
import { shellWord } from "../../findings/wording.js";

/** The command that stages a project's `paths`, to be pasted where the person is. */
export function formatGitAdd(root: string, paths: readonly string[]): string {
  // Git starts a hook at the top of the work tree, and says where it was called from.
  const here = join(process.cwd(), process.env.GIT_PREFIX ?? "");
  const words = paths.map((path) => shellWord(relative(here, join(root, path)).replace(/^[-:]/, "./$&")));
  return ["git add", ...words].join(" ");
}
