import type { Address } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";
import { mergeAcrossLayout } from "../../units/layout/merge.js";
import { isConflict, type Hunk, type Sides } from "../../units/merge/three-way.js";
import { haveSameWording, isProse } from "../state/fingerprints.js";

/** Merges two changes of one unit. In Markdown, our changes of layout give way to their changes of words. */
export function mergeUnit(sides: Sides, address: Address): Hunk[] {
  const hunks = FILE_FORMATS[address.format].merge(sides);
  if (!isProse(address) || !hunks.some(isConflict)) return hunks;
  const across = mergeAcrossLayout(sides);
  return across.some(isConflict) && haveSameWording(sides.base, sides.ours, address)
    ? [{ text: sides.theirs }]
    : across;
}
