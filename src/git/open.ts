import { locateGit, type Repository } from "./repository.js";

/** The repository that holds `root`, through the git executable where there is one. */
export async function openRepository(root: string): Promise<Repository | undefined> {
  const location = locateGit(root);
  if (!location) return undefined;
  const { executableRepository, hasGit } = await import("./executable.js");
  return hasGit() ? executableRepository(location) : (await import("./isomorphic.js")).isomorphicRepository(location);
}

export async function trackedAmong(root: string, paths: readonly string[]): Promise<string[]> {
  return paths.length === 0 ? [] : ((await (await openRepository(root))?.tracked(paths)) ?? []);
}
