import { posix } from "node:path";
import { decode, plain, sha256, withFinalNewline } from "../documents/text.js";
import type { Place } from "../findings/finding.js";
import { refuse } from "../findings/refusal.js";
import { DOCUMENT_BYTES } from "../tree/limits.js";
import { normalisePath, readThrough } from "../tree/paths.js";
import { MANIFEST, type Location } from "./libraries.js";

export interface Source {
  /** For messages. */
  readonly file: string;
  /** Plain text. */
  readonly text: string;
}

const pathOf = ({ folder }: Location, source: string) =>
  posix.isAbsolute(source) ? source : `${folder}/${normalisePath(source)}`;

const bytesOf = (location: Location, source: string, origin?: () => Place) =>
  readThrough(location.library.tree, pathOf(location, source), DOCUMENT_BYTES, {
    within: location.library.within,
    origin,
  });

export async function readSource(location: Location, source: string, origin: () => Place): Promise<Source> {
  const file = location.library.tree.name(normalisePath(pathOf(location, source)));
  const bytes = await bytesOf(location, source, origin);
  if (bytes) return { file, text: plain(decode(bytes, file)) };
  return refuse("source-missing", `There is no file at ${file}.`, {
    ...origin(),
    hint: "Create it, or correct `source`.",
  });
}

/** Covers the manifest and `sources`. The way that an editor or git saved them does not change it. */
export async function sourceHash(location: Location, sources: readonly string[]): Promise<string> {
  const contents = await Promise.all([MANIFEST, ...sources].map((source) => bytesOf(location, source)));
  return sha256(JSON.stringify(contents.map((bytes) => bytes && withFinalNewline(plain(bytes.toString())))));
}
