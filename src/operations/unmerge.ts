import { readDocument } from "../documents/pipeline.js";
import { decode, isBlank, plain } from "../documents/text.js";
import { sameValue } from "../documents/values.js";
import { mergeEntryFile } from "../hosts/entries-merge.js";
import { mergeMarkdown } from "../hosts/markdown-merge.js";
import { markdownHost } from "../hosts/markdown.js";
import { mergeText } from "../merge/merge-text.js";
import { cleanText, type Sides } from "../merge/three-way.js";
import { LOCK_FORMAT } from "../reconcile/lock.js";
import { ENTRY_FILES } from "../render/clients/clients.js";
import { LOCK, PERSONAL_LOCK } from "../tree/layout.js";

/** What the user added right beside a unit touches the run's change by line, but it is outside that unit. */
function byUnit(path: string, sides: Sides): string | undefined {
  const { text, isClean } = ENTRY_FILES.includes(path) ? mergeEntryFile(path, sides) : mergeMarkdown(path, sides);
  return isClean ? text : undefined;
}

/** A file without one run's change but with the edits made since. Undefined, or a refusal, if they overlap. */
export function unmerge(
  path: string,
  file: { before: Buffer | undefined; after: Buffer; now: Buffer },
): { bytes: Buffer | undefined } | undefined {
  const sides = {
    base: decode(file.after, path),
    ours: decode(file.now, path),
    theirs: file.before ? decode(file.before, path) : "",
  };
  const isLock = path === LOCK || path === PERSONAL_LOCK;
  const asValue = (text: string) => readDocument(LOCK_FORMAT, path, Buffer.from(text)).value;
  if (isLock && sameValue(asValue(sides.base), asValue(sides.ours))) return { bytes: file.before };

  const byLine = ENTRY_FILES.includes(path) ? undefined : cleanText(mergeText(sides).hunks);
  const text = byLine ?? byUnit(path, sides);
  if (text === undefined) return undefined;
  if (!file.before && isBlank(plain(text))) return { bytes: undefined };
  // Lines can merge cleanly into something that is no longer a lock, or no longer has sound markers.
  if (isLock) asValue(text);
  else if (sides.base.includes("anamnesis:region")) markdownHost.read(text, path);
  return { bytes: Buffer.from(text) };
}
