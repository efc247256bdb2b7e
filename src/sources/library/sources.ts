import { posix } from "node:path";
import { refuse, type Place } from "../../findings/finding.js";
import { decode, sha256, textOrSummary, toPlainText, withFinalNewline } from "../../io/documents/text.js";
import { readFolderFiles, type FolderFile } from "../../io/tree/folder-files.js";
import { getOrMake } from "../../io/tree/memo.js";
import { DOCUMENT_BYTES, normalisePath, readThrough, type Tree } from "../../io/tree/tree.js";
import { MANIFEST, type Location } from "./libraries.js";

export interface Source {
  /** For messages. */
  readonly file: string;
  /** Plain text. */
  readonly text: string;
}

const toPath = ({ folder }: Location, source: string) =>
  posix.isAbsolute(source) ? source : `${folder}/${normalisePath(source)}`;

const readBytes = ({ library }: Location, path: string, origin?: () => Place) =>
  readThrough(library.tree, path, DOCUMENT_BYTES, { within: library.within, origin });

const refuseMissing = (file: string, what: string, origin: () => Place) =>
  refuse("source-missing", `There is no ${what} at ${file}.`, { ...origin(), hint: "Create it, or correct `source`." });

export async function readSource(location: Location, source: string, origin: () => Place): Promise<Source> {
  const file = location.library.tree.name(normalisePath(toPath(location, source)));
  const bytes = await readBytes(location, toPath(location, source), origin);
  return bytes ? { file, text: toPlainText(decode(bytes, file)) } : refuseMissing(file, "file", origin);
}

export async function readSourceFolder(location: Location, source: string, origin: () => Place): Promise<FolderFile[]> {
  const { tree, within } = location.library;
  const files = await readFolderFiles(tree, toPath(location, source), { within, origin });
  return files ?? refuseMissing(tree.name(normalisePath(toPath(location, source))), "folder", origin);
}

const toComparable = (bytes: Buffer) => withFinalNewline(toPlainText(textOrSummary(bytes)));

async function computeHash(location: Location, names: readonly string[]): Promise<string> {
  const { tree, within } = location.library;
  const contents = await Promise.all(
    names.map(async (source) => {
      const bytes = await readBytes(location, toPath(location, source));
      if (bytes) return toComparable(bytes);
      const files = await readFolderFiles(tree, toPath(location, source), { within });
      return files?.map((file) => [file.name, toComparable(file.bytes)]);
    }),
  );
  return sha256(JSON.stringify(contents));
}

/** An update asks for each hash again to see what `check` will say, and a tree's files never change. */
const hashes = new WeakMap<Tree, Map<string, string>>();

/** A hash of the manifest and `sources`, which is the same however an editor or git saved them. */
export async function hashSources(location: Location, sources: readonly string[]): Promise<string> {
  const names = [MANIFEST, ...sources.toSorted()];
  const key = JSON.stringify([location.folder, names]);
  const known = getOrMake(hashes, location.library.tree, () => new Map<string, string>());
  const hash = known.get(key) ?? (await computeHash(location, names));
  known.set(key, hash);
  return hash;
}
