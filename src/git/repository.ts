import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** What anamnesis asks of git. Paths are relative to the project's root. */
export interface Repository {
  /** The files in the index that are, or lie under, one of `paths`. */
  tracked(paths: readonly string[]): Promise<string[]>;
  /** Each content that the file has had in a commit, newest first. */
  versionsOf(path: string): AsyncIterable<Buffer>;
}

export interface GitLocation {
  /** The top of the work tree. */
  readonly top: string;
  /** The project's path from there, ending in `/`, or "". */
  readonly prefix: string;
}

/** `folder` and each folder above it. */
export function upwardFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwardFrom(dirname(folder))];
}

export function locateGit(root: string): GitLocation | undefined {
  const isTop = (folder: string) => {
    const git = join(folder, ".git");
    return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, "HEAD")));
  };
  const top = upwardFrom(root).find(isTop);
  if (top === undefined) return undefined;
  return { top, prefix: top === root ? "" : `${relative(top, root).replaceAll(sep, "/")}/` };
}
