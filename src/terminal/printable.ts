import { styleText } from "node:util";
import { FLAG_EMOJI } from "../io/documents/text.js";

const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0001}\u{e0020}-\u{e007f}]/gu;
function toPicture(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (character === "\t") return character;
  return code < 0x20 ? String.fromCodePoint(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** One line of somebody's text, with whatever a terminal would act on, or hide, made visible. */
export const toPrintable = (text: string): string =>
  text
    .split(FLAG_EMOJI)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(UNSAFE, toPicture)))
    .join("");

export type Style = Parameters<typeof styleText>[0];

const hasColour = (stream: NodeJS.WriteStream) => stream.isTTY && stream.hasColors();

/** Makes `text` printable, and colours it if it goes to a terminal that wants colour. */
export function paint(style: Style, text: string): string {
  const shown = toPrintable(text);
  return hasColour(process.stdout) && hasColour(process.stderr) ? styleText(style, shown) : shown;
}
