import { readDocument } from "../documents/pipeline.js";
import { decode, isBlank, plain } from "../documents/text.js";
import { sameValue } from "../documents/values.js";
import type { UnitEdit } from "../hosts/host.js";
import { markdownHost, proseLines } from "../hosts/markdown.js";
import { mergeText } from "../merge/merge-text.js";
import { cleanText, type Sides } from "../merge/three-way.js";
import { mergeKeepingSpace } from "../merge/trailing-space.js";
import { alike } from "../reconcile/fingerprints.js";
import { LOCK_FORMAT } from "../reconcile/lock.js";
import { LOCK, PERSONAL_LOCK } from "../tree/layout.js";

/**
 * Takes the regions back one by one. Text that the user added right beside a marker touches the run's change, which is
 * a conflict by line, but it is outside every unit.
 */
function byRegion(path: string, { base, ours, theirs }: Sides): string | undefined {
  const prose = (text: string) =>
    proseLines(text)
      .filter((line) => !isBlank(line))
      .join("\n");
  if (prose(base) !== prose(theirs)) return undefined;
  const [after, now, before] = [
    markdownHost.read(base, path),
    markdownHost.read(ours, path),
    markdownHost.read(theirs, path),
  ];
  const edits = new Map<string, UnitEdit>();
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [written, current, wanted] = [after.get(key), now.get(key), before.get(key)];
    if (written?.text === wanted?.text && written?.label === wanted?.label) continue;
    if (!wanted) {
      if (current && !alike(current.text, written?.text ?? "")) return undefined;
      edits.set(key, { kind: "remove" });
      continue;
    }
    const sides = { base: written?.text ?? "", ours: current?.text ?? "", theirs: wanted.text };
    const text = Boolean(written) === Boolean(current) ? cleanText(mergeKeepingSpace(sides)) : undefined;
    if (text === undefined) return undefined;
    edits.set(key, { kind: "write", content: { text, label: wanted.label } });
  }
  return edits.size > 0 ? markdownHost.splice(ours, edits, [...before.keys()]) : undefined;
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
