import { isConflictMarker, isOurConflictMarker } from "../merge/conflict-markers.js";

export interface Fence {
  /** The index of the line that opens it. */
  readonly start: number;
  /** The backticks or tildes that open it. */
  readonly run: string;
  /** The indentation of the list item that holds it; 0 outside lists. */
  readonly margin: number;
}

/** The line that would close a fence. */
export const closingOf = ({ margin, run }: Fence): string => " ".repeat(margin) + run;

const LIST_MARKER = /^(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$)/;
const OPENING = /^(?:`{3,}(?=[^`]*$)|~{3,})/;

const closes = ({ run }: Fence, text: string) => text.startsWith(run) && /^(?:`+|~+)\s*$/.test(text);

/**
 * The code fence that each line belongs to, and the one left open at the end, by CommonMark's rules. List items are
 * followed because a fence can open on an item's first line, and ends with the item.
 */
export function findFences(lines: readonly string[]): { of: (Fence | undefined)[]; open: Fence | undefined } {
  if (!lines.some((line) => line.includes("```") || line.includes("~~~"))) return { of: [], open: undefined };
  const margins: number[] = [];
  let open: Fence | undefined;
  const of = lines.map((line, start) => {
    let indent = line.search(/[^ \t]/);
    if (indent < 0) return open;
    let text = line.slice(indent);
    if (line.lastIndexOf("\t", indent) >= 0) {
      indent = Array.from(line.slice(0, indent)).reduce((at, space) => at + (space === "\t" ? 4 - (at % 4) : 1), 0);
    }

    if (open && indent >= open.margin) {
      const fence = open;
      if (indent - fence.margin < 4 && closes(fence, text)) open = undefined;
      return fence;
    }
    open = undefined;
    while (indent < (margins.at(-1) ?? 0)) margins.pop();
    if (indent - (margins.at(-1) ?? 0) >= 4) return undefined;

    for (let marker = LIST_MARKER.exec(text); marker; marker = LIST_MARKER.exec(text)) {
      indent += Math.max(2, marker[0].length);
      margins.push(indent);
      text = text.slice(marker[0].length);
    }
    const run = OPENING.exec(text)?.[0];
    if (run) open = { start, run, margin: margins.at(-1) ?? 0 };
    return open;
  });
  return { of, open };
}

/** The number of the first line that is a conflict marker rather than an example of one. */
export function conflictLineIn(lines: readonly string[]): number | undefined {
  if (!lines.some(isConflictMarker)) return undefined;
  const fences = findFences(lines).of;
  const index = lines.findIndex((line, at) => (fences[at] ? isOurConflictMarker(line) : isConflictMarker(line)));
  return index < 0 ? undefined : index + 1;
}
