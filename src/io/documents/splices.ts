export interface Splice {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** Applies splices that do not overlap. Of several at one place, which aliases can cause, the last counts. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const ordered = [...new Map(splices.map((splice) => [splice.from, splice])).values()].sort((a, b) => a.from - b.from);
  const pieces = ordered.map((splice, index) => text.slice(ordered[index - 1]?.to ?? 0, splice.from) + splice.text);
  return pieces.join("") + text.slice(ordered.at(-1)?.to ?? 0);
}

export const insertion = (at: number, text: string): Splice => ({ from: at, to: at, text });
export const deletion = (from: number, to: number): Splice => ({ from, to, text: "" });

/** The length of what `pattern` matches in `text`, or 0. */
export const measureMatch = (pattern: RegExp, text: string): number => pattern.exec(text)?.[0].length ?? 0;

/** Where the line that holds `offset` starts. A BOM is no part of it. */
export function findLineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n\uFEFF".includes(text.charAt(start - 1))) start--;
  return start;
}

/** Where the line that holds `offset` ends, before its line ending. */
export const findLineEnd = (text: string, offset: number): number => offset + text.slice(offset).search(/[\r\n]|$/);

/** The space that starts the line that holds `offset`. */
export const getMargin = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(findLineStart(text, offset)))?.[0] ?? "";

/** `offset`, or the start of a line ending that stops there. */
export const beforeLineEnding = (text: string, offset: number): number =>
  offset - measureMatch(/\r\n$|[\r\n]$/, text.slice(Math.max(0, offset - 2), offset));

/** Deletes the lines from `from` to `to`, with the line ending before them, or else the one after. */
export function deleteLines(text: string, from: number, to: number): Splice {
  const start = findLineStart(text, from);
  const end = findLineEnd(text, to);
  const before = beforeLineEnding(text, start);
  return before < start ? deletion(before, end) : deletion(start, end + measureMatch(/^\r?\n?/, text.slice(end)));
}
