import { toLines } from "../../io/documents/text.js";
import { END_OF_CODE, scanBlocks } from "./blocks.js";

/**
 * What plain Markdown says, without its layout: a line for each block and for each line of code. The lines are for
 * comparing, not for showing. In doubt they differ, because an edit that is taken for layout can be overwritten.
 */
export const toWording = (text: string): string[] =>
  scanBlocks(toLines(text))
    .map(({ wording }) => wording)
    .filter((wording) => wording !== END_OF_CODE);
