// Draws docs/reference/session.svg from the real screen of `npm run demo`.
import { rmSync, writeFileSync } from "node:fs";
import { Terminal } from "../test/support/terminal.js";
import { COMMAND, demoProject } from "./demo-project.js";

const [COLUMNS, ROWS] = [100, 26];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 18, 14];
const [PAPER, INK] = ["#16181d", "#d7dae0"];
const PALETTE = [PAPER, "#f0717b", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", INK, "#7f848e"];

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const pixels = (cells) => (cells * CELL_WIDTH).toFixed(1);

/** A line as runs of cells that look alike. */
function runsOf(line) {
  const runs = [];
  for (let column = 0; column < COLUMNS; column++) {
    const cell = line.getCell(column);
    const look = {
      colour: cell.isFgPalette() ? PALETTE[cell.getFgColor()] : INK,
      bold: Boolean(cell.isBold()),
      dim: Boolean(cell.isDim()),
      inverse: Boolean(cell.isInverse()),
    };
    if (JSON.stringify(runs.at(-1)?.look) !== JSON.stringify(look)) runs.push({ look, column, text: "" });
    runs.at(-1).text += cell.getChars() || " ";
  }
  return runs;
}

function draw({ look: { colour, bold, dim, inverse }, column, text }, row) {
  const [x, y, width] = [pixels(column), row * CELL_HEIGHT, pixels(text.length)];
  const box = `<rect x="${x}" y="${y}" width="${width}" height="${CELL_HEIGHT}" fill="${colour}"/>`;
  const style = `fill="${inverse ? PAPER : colour}"${bold ? ' font-weight="bold"' : ""}${dim ? ' opacity=".6"' : ""}`;
  // Each character is placed in its cell, so the picture holds whichever monospace font the reader has.
  const words = Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => {
    const cells = Array.from(word, (_character, offset) => pixels(column + index + offset));
    return `<text x="${cells.join(" ")}" y="${y + 13}" ${style}>${escaped(word)}</text>`;
  });
  return [...(inverse ? [box] : []), ...words];
}

const root = demoProject();
const terminal = new Terminal(process.execPath, [COMMAND, "update", "--apply"], {
  cwd: root,
  env: { PATH: process.env.PATH },
  columns: COLUMNS,
  rows: ROWS,
});
await terminal.shows("q quit");
const screen = terminal.emulator.buffer.active;
const shapes = Array.from({ length: ROWS }, (_line, row) =>
  runsOf(screen.getLine(row))
    .flatMap((run) => draw(run, row))
    .join(""),
);
await terminal.type("q");
await terminal.ended();
rmSync(root, { recursive: true });

const size = `width="${COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="${ROWS * CELL_HEIGHT + 2 * MARGIN}"`;
const font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"';
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>`,
  `<rect ${size} rx="8" fill="${PAPER}"/>`,
  `<g transform="translate(${MARGIN} ${MARGIN})">`,
  ...shapes,
  "</g></svg>\n",
];
writeFileSync(new URL("../docs/reference/session.svg", import.meta.url), svg.join("\n"));
