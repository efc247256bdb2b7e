import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import type { Address, Content } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";

export interface RenderedUnit {
  /** Its file is the path as configured, which may still be a link. */
  readonly address: Address;
  readonly content: Content;
  /** The file that it came from: the source map. */
  readonly source: string;
  /** Every tool that it serves is switched off under `adapters`. */
  readonly disabled: boolean;
  /** A client's setting, which several fragments may need and the user's own value overrides. */
  readonly isSetting?: boolean;
}

/** Makes `text` the content of a unit, and refuses text that its host could not read back. */
export function toContent(
  { format: host }: Address,
  text: string,
  label: string,
  placeOf: (line: number) => Place,
): Content {
  const conflict = FILE_FORMATS[host].conflictLine(text);
  const flaw =
    FILE_FORMATS[host].flaw(text) ??
    (conflict && { line: conflict, reason: "holds a conflict marker outside a code fence" });
  if (flaw) {
    refuse("body-invalid", `The text that ${label} renders ${flaw.reason}.`, {
      ...placeOf(flaw.line),
      hint: "Close every code fence, and put an example of a marker inside one.",
    });
  }
  return { text: FILE_FORMATS[host].normalise(text), ...(host === "markdown" && { label }) };
}
