import { groupBy } from "../../io/documents/lists.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import { sum, type ContextSize } from "./context-size.js";

const WIDTH = 40;
/** A texture as well as a colour for each share, so that the bar reads without colour. */
const FILLS = [
  ["█", "blue"],
  ["▓", "magenta"],
  ["▒", "cyan"],
  ["▚", "green"],
  ["░", "yellow"],
] as const;

const kib = (bytes: number) => `${(bytes / 1024).toFixed(1)} KiB`;

/** What each region, and each file's own text, takes: the largest first. */
export function listShares({ parts }: ContextSize): { name: string; bytes: number }[] {
  const named = groupBy(parts, ({ file, region }) => (region === undefined ? file : `${file}#${region}`));
  return Array.from(named, ([name, group]) => ({ name, bytes: sum(group.map(({ bytes }) => bytes)) })).sort(
    (a, b) => b.bytes - a.bytes,
  );
}

/** One scope's instructions against the budget, with a key to the bar. */
export function drawContextBar(scope: string, size: ContextSize): string[] {
  const all = listShares(size);
  const rest = all.slice(FILLS.length - 1);
  const shares =
    rest.length > 1
      ? [
          ...all.slice(0, FILLS.length - 1),
          { name: `${rest.length} others`, bytes: sum(rest.map(({ bytes }) => bytes)) },
        ]
      : all;
  const scale = Math.max(size.bytes, size.budget, 1);
  let bytes = 0;
  let cells = 0;
  const segments = shares.map((share, index) => {
    const [texture, colour] = FILLS[index] ?? FILLS[0];
    const start = cells;
    cells = Math.ceil((WIDTH * (bytes += share.bytes)) / scale);
    return {
      bar: paint(colour, texture.repeat(cells - start)),
      key: `    ${paint(colour, texture)} ${kib(share.bytes).padStart(9)}  ${toPrintable(share.name)}`,
    };
  });
  const total = `${kib(size.bytes)} of ${kib(size.budget)}`;
  const bar = segments.map((segment) => segment.bar).join("") + paint("dim", "·".repeat(WIDTH - cells));
  return [
    `  ${bar}  ${size.bytes > size.budget ? paint("red", `${total}, over`) : total}  ${toPrintable(scope)}`,
    ...segments.map(({ key }) => key),
  ];
}
