import { decode, isText, textOrSummary } from "../io/documents/text.js";
import { refuse, unlessRefused } from "../findings/refusal.js";
import { HOST_BYTES } from "../io/tree/limits.js";
import { readThrough } from "../io/tree/paths.js";
import type { Tree } from "../io/tree/tree.js";
import type { Found, HostKind, UnitEdit } from "./format.js";
import { holdsEntries, HOSTS } from "./formats.js";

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

/** Splices, then reads the result back: nothing is written that the next run would understand differently. */
export async function spliced(
  { kind, text, units }: HostFile,
  file: string,
  edits: ReadonlyMap<string, UnitEdit>,
  order: readonly string[],
): Promise<string | undefined> {
  const result = HOSTS[kind].splice(text, edits, order, file);
  const after =
    result === undefined ? new Map<string, Found>() : await unlessRefused(() => HOSTS[kind].read(result, file));
  const readsBack = (key: string) => {
    const edit = edits.get(key);
    return edit
      ? edit.kind !== "write" || after?.get(key)?.text === edit.content.text
      : after?.get(key)?.text === units.get(key)?.text;
  };
  if (after && [...units.keys(), ...edits.keys(), ...after.keys()].every(readsBack)) return result;
  return refuse("body-invalid", "A unit would not read back as it was written, so nothing was changed.", {
    file,
    hint: holdsEntries(kind)
      ? "Leave the script's path in a hook's command."
      : "Look for an unclosed code fence in this file.",
  });
}
