import { decode, isText, textOrSummary } from "../documents/text.js";
import { unlessRefused } from "../findings/refusal.js";
import { HOST_BYTES } from "../tree/limits.js";
import { readThrough } from "../tree/paths.js";
import type { Tree } from "../tree/tree.js";
import type { Found, HostKind } from "./host.js";
import { HOSTS } from "./hosts.js";

export interface HostFile {
  readonly kind: HostKind;
  /** As saved. Undefined if there is no file. */
  readonly text: string | undefined;
  readonly units: ReadonlyMap<string, Found>;
}

export function hostFile(
  kind: HostKind,
  file: string,
  bytes: Buffer | undefined,
  expected?: readonly string[],
): HostFile {
  if (kind === "file" && bytes && !isText(bytes)) {
    const text = textOrSummary(bytes);
    return { kind, text, units: new Map([["", { text, bytes, line: 1 }]]) };
  }
  const text = bytes && decode(bytes, file);
  return { kind, text, units: text === undefined ? new Map() : HOSTS[kind].read(text, file, expected) };
}

/** The units of the file at `path`. None if it cannot be read. */
export const unitsAt = async (kind: HostKind, tree: Tree, path: string): Promise<HostFile["units"]> =>
  (await unlessRefused(async () => hostFile(kind, path, await readThrough(tree, path, HOST_BYTES)).units)) ?? new Map();
