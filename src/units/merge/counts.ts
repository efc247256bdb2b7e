import { mapSides, type Sides } from "./three-way.js";

/** A whole number that stands alone: no part of a version, a date, a time or an identifier. */
const COUNT = /(?<![\w.:/#-])(\d{1,3}(?:,\d{3})+|[1-9]\d{0,8})(?![\w/-]|[.:,]\d|[.)] )/;

/** Where both sides did nothing but move the same counts in the same direction, the text with both moves made. */
export function addUpCounts(sides: Sides): string | undefined {
  // The counts land at the odd indexes, and the text around them at the even ones.
  const split = mapSides(sides, (text) => text.split(COUNT));
  if (split.base.length !== split.ours.length || split.base.length !== split.theirs.length) return undefined;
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
  return parts.includes(undefined) ? undefined : parts.join("");
}
