import { fromLines, toLines } from "../../io/documents/text.js";
import { haveSimilarLine } from "./alignment.js";
import { combine, renumber, stack, type Combination } from "./combine.js";
import { mapSides, type Sides } from "./three-way.js";
import { mergeWords, opposite, withoutLayout, type Side } from "./word-merge.js";

interface Suggestion {
  /** Part of the library's contract. */
  readonly kind: string;
  /** What the suggestion does, for people. */
  readonly label: string;
  readonly text: string;
}

const MOST_SUGGESTIONS = 3;
/** A larger hunk is a rewrite, where no rule would be right. */
const MOST_CHARACTERS = 200_000;
const SIDES = ["ours", "theirs"] as const;
const NAMES = { ours: "yours", theirs: "theirs" };

/** A side that needs nothing from the other. The suggestion repeats the key `o` or `t`, and says why that is safe. */
function suggestOneSide(hunk: Sides, clean: readonly Combination[]): Suggestion[] {
  const reformatted = SIDES.find((side) => withoutLayout(hunk[opposite(side)]) === withoutLayout(hunk.base));
  if (reformatted) {
    const label = `${NAMES[reformatted]}: the other only changed layout`;
    return [{ kind: "reformatted", label, text: hunk[reformatted] }];
  }
  const larger = SIDES.find((side) => clean.some(({ text }) => text === hunk[side]));
  return larger ? [{ kind: "superset", label: `${NAMES[larger]}, which contains the other`, text: hunk[larger] }] : [];
}

function describe({ text, stacked, byWord, clashed }: Combination, side: Side, orderMatters: boolean): Suggestion {
  const order = orderMatters ? `, ${NAMES[side]} first` : "";
  if (clashed) return { kind: `prefer-${side}`, label: `both edits, ${NAMES[side]} where they clash`, text };
  if (stacked) return { kind: `${side}-first`, label: `both insertions${order}`, text };
  return byWord
    ? { kind: "words", label: `word by word${order}`, text }
    : { kind: "adjacent", label: "both edits, which only touch", text };
}

/** Word by word across line breaks, for text that one side re-wrapped as it edited. */
function suggestRewrapped(hunk: Sides): Suggestion[] {
  const { text, clashed } = mergeWords(hunk, "ours");
  return clashed || !text.endsWith("\n") ? [] : [{ kind: "words", label: "word by word", text }];
}

/** A whole number that stands alone: no part of a version, a date, a time or an identifier. */
const COUNT = /(?<![\w.:/#-])(\d{1,3}(?:,\d{3})+|[1-9]\d{0,8})(?![\w/-]|[.:,]\d|[.)] )/;

/** Where both sides did nothing but move the same counts in the same direction, the text with both moves made. */
function suggestCounts(hunk: Sides): Suggestion[] {
  // The counts land at the odd indexes, and the text around them at the even ones.
  const split = mapSides(hunk, (text) => text.split(COUNT));
  if (split.base.length !== split.ours.length || split.base.length !== split.theirs.length) return [];
  const toNumber = (count = "") => Number(count.replaceAll(",", ""));

  const parts = split.base.map((base, index) => {
    const ours = split.ours[index];
    const theirs = split.theirs[index];
    if (ours === base || theirs === base) return ours === base ? theirs : ours;
    if (index % 2 === 0) return ours === theirs ? ours : undefined;
    const ourMove = toNumber(ours) - toNumber(base);
    const theirMove = toNumber(theirs) - toNumber(base);
    const sum = toNumber(base) + ourMove + theirMove;
    const useGrouping = `${base}${ours}${theirs}`.includes(",");
    return ourMove * theirMove > 0 && sum >= 0 ? sum.toLocaleString("en-US", { useGrouping }) : undefined;
  });
  if (parts.includes(undefined)) return [];
  return [{ kind: "counts", label: "both changes to the numbers, added up", text: parts.join("") }];
}

/** Both replacements in full, unless they are two wordings of the same thing. */
function suggestBoth(hunk: Sides): Suggestion[] {
  return SIDES.flatMap((side) => {
    const blocks = [toLines(hunk[side]), toLines(hunk[opposite(side)])] as const;
    if (blocks[0].length === blocks[1].length && haveSimilarLine(...blocks)) return [];
    const text = fromLines(renumber(stack(...blocks), blocks));
    return [{ kind: `${side}-first`, label: `both versions, ${NAMES[side]} first`, text }];
  });
}

/** Resolutions of a conflict, best first. A person picks one: a clean word merge can say what neither side wrote. */
export function suggestResolutions(hunk: Sides): Suggestion[] {
  if (hunk.base.length + hunk.ours.length + hunk.theirs.length > MOST_CHARACTERS) return [];
  const both = { ours: combine(hunk, "ours"), theirs: combine(hunk, "theirs") };
  const combined = SIDES.map((side) => describe(both[side], side, both.ours.text !== both.theirs.text));
  const clean = [both.ours, both.theirs].filter(({ clashed }) => !clashed);
  const candidates =
    clean.length > 0
      ? combined
      : [...suggestRewrapped(hunk), ...suggestCounts(hunk), ...combined, ...suggestBoth(hunk)];

  const suggestions = suggestOneSide(hunk, clean);
  for (const candidate of candidates) {
    if (![hunk.ours, hunk.theirs, ...suggestions.map(({ text }) => text)].includes(candidate.text))
      suggestions.push(candidate);
  }
  return suggestions.slice(0, MOST_SUGGESTIONS);
}
