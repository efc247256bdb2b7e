import { ENTRY_FILES } from "../../clients/places.js";
import { unlessRefused } from "../../findings/finding.js";
import { decode } from "../../io/documents/text.js";
import { AGENTFILE_NAMES, LOCK } from "../../io/tree/layout.js";
import { mergeAgentfile } from "../../sources/agentfile/merge.js";
import { mergeEntryFile } from "../../units/entries-merge.js";
import { mergeMarkdown } from "../../units/markdown-merge.js";
import { mergeByLine, type MergedFile } from "../../units/merge/merge-text.js";
import { mapSides, type Sides } from "../../units/merge/three-way.js";
import { mergeLock } from "./lock-merge.js";

const isNamed = (path: string, name: string) => path === name || path.endsWith(`/${name}`);

function mergeByStructure(path: string, saved: Sides): MergedFile | Promise<MergedFile> {
  if (isNamed(path, LOCK)) return mergeLock(saved);
  if (AGENTFILE_NAMES.some((name) => isNamed(path, name))) return mergeAgentfile(path, saved);
  const isEntryFile = ENTRY_FILES.some((name) => isNamed(path, name) || isNamed(path, `${name}.base`));
  return isEntryFile ? mergeEntryFile(path, saved) : mergeMarkdown(path, saved);
}

/** Merges two branches' versions of one of a project's files. A file whose structure is broken is merged by line. */
export async function mergeFile(path: string, bytes: Sides<Buffer>): Promise<MergedFile> {
  const saved = mapSides(bytes, (side) => decode(side, path));
  return (await unlessRefused(() => mergeByStructure(path, saved))) ?? mergeByLine(saved);
}
