import { isBlank, toLines } from "../../io/documents/text.js";
import { diffRuns } from "../../units/merge/line-diff.js";
import { splitWords } from "../../units/merge/word-merge.js";
import { diffRows, type TextChange } from "../diff.js";
import { span, type Line, type Look } from "./lines.js";
import { BLANK, heading, isLong, row, textRows, type Row } from "./pane.js";

/** `text`, with the words that `other` does not have highlighted. Lines with little in common get no highlight. */
function highlight(text: string, other: string, look: Look): Line {
  const runs = diffRuns(splitWords(other), splitWords(text));
  const shared = runs.flatMap((run) => ("same" in run ? run.same : [])).join("");
  if (shared.replace(/\s/g, "").length * 4 < Math.min(text.length, other.length)) return [span(text, look)];
  const parts = runs.map((run) =>
    "same" in run ? { text: run.same.join(""), isNew: false } : { text: run.added.join(""), isNew: true },
  );
  return parts.map((part, index) => {
    const joinsTwo = isBlank(part.text) && parts[index - 1]?.isNew && parts[index + 1]?.isNew;
    return span(part.text, { ...look, inverse: part.isNew || joinsTwo });
  });
}

function toChangedRows(text: string, other: string | undefined, look: Look, gutter: Line): Row[] {
  if (isLong(text)) return textRows(`${text}\n`, look, gutter);
  const layOut = () => (other === undefined || isLong(other) ? [span(text, look)] : highlight(text, other, look));
  return [row(layOut, gutter)];
}

const LOOKS: Record<string, Look> = {
  "-": { colour: "red" },
  "+": { colour: "green" },
  "@": { colour: "cyan", dim: true },
};

export function diffView(before: string, after: string, context?: number): Row[] {
  return diffRows(before, after, context).flatMap(({ sign, text, counterpart }) =>
    toChangedRows(text, counterpart, LOOKS[sign] ?? {}, sign === "@" ? [] : [span(`${sign} `, LOOKS[sign])]),
  );
}

/** All of `text`, with what it changes from `base` highlighted. */
export function sideView(text: string, base: string, look: Look): Row[] {
  if (text === "") return [row([span("(nothing)", { dim: true })])];
  return diffRuns(toLines(base), toLines(text)).flatMap((run) =>
    "same" in run
      ? run.same.flatMap((line) => textRows(`${line}\n`))
      : run.added.flatMap((line, index) => toChangedRows(line, run.removed[index], look, [])),
  );
}

export function filesView(changes: readonly TextChange[]): Row[] {
  return changes.flatMap(({ name, before, after }) => {
    const note = before === undefined ? " (new)" : after === undefined ? " (deleted)" : "";
    const title = [span(name, { bold: true }), span(note, { dim: true })];
    return [heading(title), ...diffView(before ?? "", after ?? ""), BLANK];
  });
}
