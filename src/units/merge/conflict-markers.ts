import { toLines } from "../../io/documents/text.js";
import { joinHunks, type Hunk } from "./three-way.js";

const OURS = "<<<<<<< ours (anamnesis)";
const THEIRS = ">>>>>>> theirs (anamnesis)";

/** `=======` alone is left out: in Markdown it underlines a heading. */
export const isConflictMarker = (line: string): boolean => /^(?:<{7}|\|{7}|>{7})(?:\s|$)/.test(line);

/** Nobody quotes our own markers as an example, so they count inside a code fence too. */
export const isOurConflictMarker = (line: string): boolean => line.startsWith(OURS) || line.startsWith(THEIRS);

export const withConflictMarkers = (hunks: readonly Hunk[]): string =>
  joinHunks(hunks, ({ base, ours, theirs }) => `${OURS}\n${ours}||||||| base\n${base}=======\n${theirs}${THEIRS}\n`);

/** The hunks that conflict markers in plain `text` stand for, git's or ours. Undefined if the markers do not pair up. */
export function parseConflictMarkers(text: string): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  let parts = { text: "", ours: "", base: "", theirs: "" };
  let inside: keyof typeof parts = "text";
  for (const line of toLines(text)) {
    const marker = isConflictMarker(line) || (inside !== "text" && line.trimEnd() === "=======") ? line[0] : undefined;
    if (marker === undefined) parts[inside] += `${line}\n`;
    else if (marker === "<" && inside === "text") inside = "ours";
    else if (marker === "|" && inside === "ours") inside = "base";
    else if (marker === "=" && inside !== "theirs") inside = "theirs";
    else if (marker === ">" && inside === "theirs") {
      const { text: before, ...sides } = parts;
      hunks.push({ text: before }, sides);
      parts = { text: "", ours: "", base: "", theirs: "" };
      inside = "text";
    } else return undefined;
  }
  return inside === "text" ? [...hunks, { text: parts.text }] : undefined;
}
