import { readDocument } from "../documents/pipeline.js";
import { decode, isBlank, plain } from "../documents/text.js";
import { sameValue } from "../documents/values.js";
import { mergeMarkdown } from "../hosts/markdown-merge.js";
import { markdownHost } from "../hosts/markdown.js";
import { mergeText } from "../merge/merge-text.js";
import { cleanText, type Sides } from "../merge/three-way.js";
import { LOCK_FORMAT } from "../reconcile/lock.js";
import { LOCK, PERSONAL_LOCK } from "../tree/layout.js";

/** Text that the user added right beside a marker touches the run's change by line, but it is outside every unit. */
function byRegion(path: string, sides: Sides): string | undefined {
  const { text, isClean } = mergeMarkdown(path, sides);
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

  const text = cleanText(mergeText(sides).hunks) ?? byRegion(path, sides);
  if (text === undefined) return undefined;
  if (!file.before && isBlank(plain(text))) return { bytes: undefined };
  // Lines can merge cleanly into something that is no longer a lock, or no longer has sound markers.
  if (isLock) asValue(text);
  else if (sides.base.includes("anamnesis:region")) markdownHost.read(text, path);
  return { bytes: Buffer.from(text) };
}
