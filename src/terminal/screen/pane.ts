import { toLines } from "../../io/documents/text.js";
import { clip, measureWidth, padToWidth, span, wrap, type Line, type Look } from "./lines.js";

/** One row of a pane, which wraps to some screen lines. A row is laid out only when it scrolls into view. */
export type Row = (width: number) => readonly Line[];

/** A longer line becomes several rows, so that laying one out stays quick. */
const LONGEST_ROW = 2000;
const PIECES = new RegExp(`[^]{1,${LONGEST_ROW}}`, "gu");

export const BLANK: Row = () => [[]];

/** A row that wraps beside a gutter. The lines after the first get a gutter of spaces. */
export function row(content: Line | (() => Line), gutter: Line = []): Row {
  return (width) => {
    const indent = measureWidth(gutter);
    const lines = wrap(typeof content === "function" ? content() : content, width - indent);
    return lines.map((line, index) => [...(index === 0 ? gutter : [span(" ".repeat(indent))]), ...line]);
  };
}

export const isLong = (line: string): boolean => line.length > LONGEST_ROW;

export function textRows(text: string, look: Look = {}, gutter: Line = []): Row[] {
  const pieces = toLines(text).flatMap((line) => (isLong(line) ? (line.match(PIECES) ?? []) : [line]));
  return pieces.map((piece) => row(() => [span(piece, look)], gutter));
}

export const heading =
  (title: Line): Row =>
  (width) => {
    const start = clip([span("─ ", { dim: true }), ...title, span(" ")], width);
    return [[...start, span("─".repeat(width - measureWidth(start)), { dim: true })]];
  };

/** Lists of rows side by side, in columns of equal width. */
export function columns(lists: readonly (readonly Row[])[]): Row[] {
  return Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_row, index): Row => (width) => {
    const each = Math.floor((width + 2) / lists.length) - 2;
    const cells = lists.map((rows) => rows[index]?.(each) ?? []);
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_line, at) =>
      cells.flatMap((lines, column) => [...(column === 0 ? [] : [span("  ")]), ...padToWidth(lines[at] ?? [], each)]),
    );
  });
}

/** A window onto some rows. */
export class Scroller {
  private top = { row: 0, line: 0 };
  private shown = { rows: new Array<Row>(), width: 1, height: 1 };
  /** Whether the last `view` reached the end of the rows. */
  atEnd = true;

  reset(): void {
    this.top = { row: 0, line: 0 };
  }

  get atStart(): boolean {
    return this.top.row === 0 && this.top.line === 0;
  }

  private measureRow(index: number): number {
    return this.shown.rows[index]?.(this.shown.width).length ?? 0;
  }

  private move(lines: number): void {
    let { row: index, line } = this.top;
    line += lines;
    while (line < 0 && index > 0) line += this.measureRow(--index);
    while (index < this.shown.rows.length && line >= this.measureRow(index)) line -= this.measureRow(index++);
    this.top = { row: index, line: index < this.shown.rows.length ? Math.max(0, line) : 0 };
  }

  /** Handles a key that scrolls, and says whether it was one. */
  press(key: string): boolean {
    const page = Math.max(1, this.shown.height - 2);
    if (key === "g" || key === "home") this.reset();
    else if (key === "G" || key === "end") this.top = { row: this.shown.rows.length, line: 0 };
    else if (key === "J") this.move(1);
    else if (key === "K") this.move(-1);
    else if (key === " " || key === "pagedown") this.move(page);
    else if (key === "b" || key === "pageup") this.move(-page);
    else if (key === "ctrl+d") this.move(page >> 1);
    else if (key === "ctrl+u") this.move(-(page >> 1));
    else return false;
    return true;
  }

  private collect(): Line[] {
    const { rows, width, height } = this.shown;
    const lines: Line[] = [];
    for (let index = this.top.row; index < rows.length && lines.length <= height + this.top.line; index++) {
      lines.push(...(rows[index]?.(width) ?? []));
    }
    return lines.slice(this.top.line);
  }

  view(rows: Row[], width: number, height: number): Line[] {
    this.shown = { rows, width, height };
    if (this.top.row > rows.length) this.top = { row: rows.length, line: 0 };
    this.move(0);
    let lines = this.collect();
    if (lines.length < height && !this.atStart) {
      this.move(lines.length - height);
      lines = this.collect();
    }
    this.atEnd = lines.length <= height;
    return lines.slice(0, height);
  }

  /** How far the pane is scrolled, in words. */
  get position(): string {
    if (this.atEnd) return this.atStart ? "" : "end";
    return this.atStart ? "more ↓" : `${Math.floor((100 * this.top.row) / this.shown.rows.length)}% ↓`;
  }
}
