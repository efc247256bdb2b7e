import { ENTRY_FILES } from "../../clients/places.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { decode, isBlank, toPlainText } from "../../io/documents/text.js";
import { sameValue } from "../../io/documents/values.js";
import { LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { mergeEntryFile } from "../../units/entries-merge.js";
import { mergeMarkdown } from "../../units/markdown-merge.js";
import { markdownFormat } from "../../units/markdown.js";
import { mergeText } from "../../units/merge/merge-text.js";
import { cleanText, type Sides } from "../../units/merge/three-way.js";
import { LOCK_FORMAT } from "../state/lock.js";

/** What the user added right beside a unit touches the run's change by line, but it is outside that unit. */
function unmergeByUnit(path: string, sides: Sides): string | undefined {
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
  const text = byLine ?? unmergeByUnit(path, sides);
  if (text === undefined) return undefined;
  if (!file.before && isBlank(toPlainText(text))) return { bytes: undefined };
  // Lines can merge cleanly into something that is no longer a lock, or no longer has sound markers.
  if (isLock) asValue(text);
  else if (sides.base.includes("anamnesis:region")) markdownFormat.read(text, path);
  return { bytes: Buffer.from(text) };
}
