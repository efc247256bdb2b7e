import type { Sides } from "./three-way.js";

/** A whole number that stands alone: no part of a version, a date, a time or an identifier. */
const COUNT = /(?<![\w.:/#-])(\d{1,3}(?:,\d{3})+|[1-9]\d{0,8})(?![\w/-]|[.:,]\d|[.)] )/;

/** Where both sides did nothing but move the same counts in the same direction, the text with both moves made. */
export function addUpCounts({ base, ours, theirs }: Sides): string | undefined {
  const was = base.split(COUNT);
  const mine = ours.split(COUNT);
  const yours = theirs.split(COUNT);
  if (was.length !== mine.length || was.length !== yours.length) return undefined;
  const valueOf = (number = "") => Number(number.replaceAll(",", ""));

  const parts = was.map((part, index) => {
    const a = mine[index];
    const b = yours[index];
    if (a === part || b === part) return a === part ? b : a;
    if (index % 2 === 0) return a === b ? a : undefined;
    const up = valueOf(a) - valueOf(part);
    const more = valueOf(b) - valueOf(part);
    const sum = valueOf(part) + up + more;
    return up * more > 0 && sum >= 0
      ? sum.toLocaleString("en-US", { useGrouping: `${part}${a}${b}`.includes(",") })
      : undefined;
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}
