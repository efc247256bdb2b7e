import { span } from "../../../terminal/screen/lines.js";
import { heading, row, type Row } from "../../../terminal/screen/pane.js";

const SECTIONS: Record<string, Record<string, string>> = {
  Move: {
    "↑ ↓  j k": "the previous or next change",
    "← →  h l": "the previous or next hunk of a conflict",
    tab: "the next thing that needs a decision (marked ?)",
    "space b": "scroll by a page; J K by a line; g G to the ends",
  },
  Decide: {
    o: "ours: your lines, your deletion, or the copy shown",
    t: "theirs: the library's, or the other copy's",
    "1 2 3": "a suggestion that combines the two",
    e: "edit the result in $VISUAL or $EDITOR",
    p: "promote: put your edit into the fragment",
    "y n s": "allow a fragment to run code, decline that, or leave it for later",
    "y d s": "add a detected fragment, decline it, or leave it for later",
    s: "skip: the whole fragment stays as it is for now",
    f: "all of this fragment: one answer for its open questions of this kind",
    r: "all that remain: one answer for every open question of this kind",
    u: "take the last choice back",
  },
  Finish: {
    a: "the summary; y there writes everything, with a backup",
    "q ctrl-c": "leave with nothing written",
  },
};

export const helpView = (): Row[] =>
  Object.entries(SECTIONS).flatMap(([title, keys]) => [
    heading([span(title, { bold: true })]),
    ...Object.entries(keys).map(([key, action]) =>
      row([span(action)], [span(`  ${key.padEnd(10)}`, { colour: "cyan", bold: true })]),
    ),
  ]);
