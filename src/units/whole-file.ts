import { plain, styledLike, toLines, withFinalNewline } from "../io/documents/text.js";
import { mergeKeepingSpace } from "./merge/trailing-space.js";
import { conflictLineIn } from "./fences.js";
import type { Host } from "./format.js";

const normalise = (text: string) => withFinalNewline(plain(text));
const conflictLine = (text: string) => conflictLineIn(toLines(text));

export const wholeFileHost: Host = {
  normalise,
  conflictLine,
  flaw: () => undefined,
  merge: mergeKeepingSpace,

  read(saved) {
    const text = normalise(saved);
    return new Map([["", { text, line: 1, conflictLine: conflictLine(text) }]]);
  },

  splice(saved, edits) {
    const edit = edits.get("");
    if (edit?.kind === "remove") return undefined;
    if (edit?.kind !== "write" || (saved !== undefined && normalise(saved) === edit.content.text)) return saved;
    return styledLike(saved ?? "", edit.content.text);
  },
};
