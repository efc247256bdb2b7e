import { savedLines, sha256, toLines, toPlainText } from "../../io/documents/text.js";
import type { Address, Content } from "../../units/format.js";
import { scanMarkers } from "../../units/markers.js";

/** git may have changed the line endings since the original anamnesis took its hash. */
const hashesOf = (text: string) =>
  [text, toPlainText(text), toPlainText(text).replaceAll("\n", "\r\n")].map((each) => sha256(each));

/** What the original would record for a unit in `bytes`: of the whole file, or of all between the two comments. */
export function computeOriginalHashes(bytes: Buffer, { format: host, key }: Address): string[] {
  const saved = bytes.toString();
  if (host === "file") return [sha256(bytes), ...hashesOf(saved)];
  const region = scanMarkers(toLines(toPlainText(saved))).regions.find((each) => each.key === key);
  if (!region) return [];
  const whole = savedLines(saved)
    .slice(region.start, region.end + 1)
    .join("");
  return hashesOf(whole.slice(whole.indexOf("-->") + "-->".length, whole.lastIndexOf("<!--")));
}

/** What it would have recorded had it written `content`. */
export const predictOriginalHashes = ({ text, bytes }: Content, { format: host }: Address): string[] =>
  bytes ? [sha256(bytes)] : hashesOf(host === "file" ? text : `\n${text}`);
