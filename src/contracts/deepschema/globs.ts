const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/**
 * A DeepSchema matcher, as a test of a whole path from the project's root. Only `*`, `?` and `**` are special, so that
 * `[id].ts` means that very file. No glob library reads a pattern this way.
 */
export function compileGlob(glob: string): (path: string) => boolean {
  const source = glob
    .normalize("NFC")
    .replace(/(?:\*{2,}\/)+/g, "**/")
    .replace(/\*{3,}/g, "**")
    .replace(/\*\*\/?|[\\^$.*+?()[\]{}|]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  const pattern = new RegExp(`^${source}$`, "su");
  return (path) => pattern.test(path.normalize("NFC"));
}
