import { attemptSync, Refusal, refuse, unlessRefused } from "../findings/finding.js";
import { decode, isText, textOrSummary } from "../io/documents/text.js";
import { MANAGED_FILE_BYTES, readThrough, type Tree } from "../io/tree/tree.js";
import type { FormatName, FoundContent, UnitEdit } from "./format.js";
import { FILE_FORMATS, holdsEntries } from "./formats.js";

export interface ManagedFile {
  readonly format: FormatName;
  /** As saved. Undefined if there is no file. */
  readonly text: string | undefined;
  readonly units: ReadonlyMap<string, FoundContent>;
}

export function parseManagedFile(
  format: FormatName,
  file: string,
  bytes: Buffer | undefined,
  expected?: readonly string[],
): ManagedFile {
  if (format === "file" && bytes && !isText(bytes)) {
    const text = textOrSummary(bytes);
    return { format, text, units: new Map([["", { text, bytes, line: 1 }]]) };
  }
  const text = bytes && decode(bytes, file);
  return { format, text, units: text === undefined ? new Map() : FILE_FORMATS[format].read(text, file, expected) };
}

/** The units of the file at `path`. None if it cannot be read. */
export const readUnitsAt = async (format: FormatName, tree: Tree, path: string): Promise<ManagedFile["units"]> =>
  (await unlessRefused(
    async () => parseManagedFile(format, path, await readThrough(tree, path, MANAGED_FILE_BYTES)).units,
  )) ?? new Map();

/** The units in `bytes`. None if they cannot be read. */
export function parseUnits(format: FormatName, path: string, bytes: Buffer): ManagedFile["units"] {
  const file = attemptSync(() => parseManagedFile(format, path, bytes));
  return file instanceof Refusal ? new Map() : file.units;
}

/** Splices, then reads the result back: nothing is written that the next run would understand differently. */
export function spliceUnits(
  { format, text, units }: ManagedFile,
  file: string,
  edits: ReadonlyMap<string, UnitEdit>,
  order: readonly string[],
): string | undefined {
  const result = FILE_FORMATS[format].splice(text, edits, order, file);
  const read = attemptSync(() =>
    result === undefined ? new Map<string, FoundContent>() : FILE_FORMATS[format].read(result, file),
  );
  const after = read instanceof Refusal ? undefined : read;
  const readsBack = (key: string) => {
    const edit = edits.get(key);
    return edit
      ? edit.kind !== "write" || after?.get(key)?.text === edit.content.text
      : after?.get(key)?.text === units.get(key)?.text;
  };
  if (after && [...units.keys(), ...edits.keys(), ...after.keys()].every(readsBack)) return result;
  return refuse("body-invalid", "A unit would not read back as it was written, so nothing was changed.", {
    file,
    hint: holdsEntries(format)
      ? "Leave the script's path in a hook's command."
      : "Look for an unclosed code fence in this file.",
  });
}
