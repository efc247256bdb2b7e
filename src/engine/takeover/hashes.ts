import { sha256, splitSavedLines, toLines, toPlainText } from "../../io/documents/text.js";
import type { Address, Content } from "../../units/format.js";
import { scanMarkers } from "../../units/markers.js";
import { baseHash, keptHash } from "../state/fingerprints.js";
import type { Unit } from "../state/read-state.js";

/** git may have changed the line endings since the original anamnesis took its hash. */
const hashAnyLineEnding = (text: string) =>
  [text, toPlainText(text), toPlainText(text).replaceAll("\n", "\r\n")].map((each) => sha256(each));

/** What the original would record for a unit in `bytes`: of the whole file, or of all between the two comments. */
export function computeOriginalHashes(bytes: Buffer, { format, key }: Address): string[] {
  const saved = bytes.toString();
  if (format === "file") return [sha256(bytes), ...hashAnyLineEnding(saved)];
  const region = scanMarkers(toLines(toPlainText(saved))).regions.find((each) => each.key === key);
  if (!region) return [];
  const whole = splitSavedLines(saved)
    .slice(region.start, region.end + 1)
    .join("");
  return hashAnyLineEnding(whole.slice(whole.indexOf("-->") + "-->".length, whole.lastIndexOf("<!--")));
}

/** An inherited unit with `candidate` as its base, if the original would have recorded the unit's hash for that text. */
export function withOriginalBase(unit: Unit, candidate: Content): Unit | undefined {
  const { record, address, ours } = unit;
  if (!record?.inherited) return undefined;
  const { text, bytes } = candidate;
  const hashes = bytes ? [sha256(bytes)] : hashAnyLineEnding(address.format === "file" ? text : `\n${text}`);
  if (!hashes.some((hash) => hash === record.base)) return undefined;
  return {
    ...unit,
    base: candidate,
    record: { ...record, base: baseHash(text), kept: keptHash(text, ours?.text, address) },
  };
}
