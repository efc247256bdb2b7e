import { join } from "node:path";
import { locateGit, readGitFile } from "./location.js";

/** False where git checks links out as text files. It sets that up by itself where it cannot make one. */
export async function checksOutLinks(root: string): Promise<boolean> {
  const location = locateGit(root);
  if (!location) return true;
  const { hasGit, runGit } = await import("./run.js");
  if (!hasGit()) return !/^\s*symlinks\s*=\s*false\s*$/im.test(readGitFile(join(location.commonFolder, "config")));
  return String(runGit(location, ["config", "--bool", "core.symlinks"], { answers: [1] })).trim() !== "false";
}
