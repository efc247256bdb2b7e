import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";

/** Reads real merges: one JSON object a line, with `base`, `ours`, `theirs`, `resolved` and `gitClean`. */
export function readCorpus(path) {
  if (!path) throw new Error("Give the path of a corpus: JSON Lines, plain or as .br.");
  const bytes = path.endsWith(".br") ? brotliDecompressSync(readFileSync(path)) : readFileSync(path);
  return bytes
    .toString()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export const nonBlankLines = (text) => text.split(/\r?\n/).filter((line) => line.trim() !== "");
