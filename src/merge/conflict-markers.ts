import { joinHunks, type Hunk } from "./three-way.js";

const OURS = "<<<<<<< ours (anamnesis)";
const THEIRS = ">>>>>>> theirs (anamnesis)";

/** `=======` alone is left out: in Markdown it underlines a heading. */
export const isConflictMarker = (line: string): boolean => /^(?:<{7}|\|{7}|>{7})(?:\s|$)/.test(line);

/** Nobody quotes these as an example, so they count inside a code fence too. */
export const isOurConflictMarker = (line: string): boolean => line.startsWith(OURS) || line.startsWith(THEIRS);

export function withConflictMarkers(hunks: readonly Hunk[]): string {
  return joinHunks(
    hunks,
    ({ base, ours, theirs }) => `${OURS}\n${ours}||||||| base\n${base}=======\n${theirs}${THEIRS}\n`,
  );
}
