import type { Client, IsWritten, Output } from "../../clients/client.js";
import { info, warning, type Finding, type Place } from "../../findings/finding.js";
import { withFrontMatter } from "../../io/documents/front-matter.js";
import { fromLines } from "../../io/documents/text.js";
import { inlineToml, multilineToml } from "../../io/documents/toml.js";
import { withoutUndefined } from "../../io/documents/values.js";
import { entryText } from "../../units/entry-text.js";
import type { Address, Content } from "../../units/format.js";
import { toContent, type RenderedUnit } from "./unit.js";

/** An output, or a region of a Markdown file. */
export type Piece = Output | { readonly file: string; readonly region: string; readonly text: string };

type Placed = Exclude<Piece, { note: string }>;

/** Asks each client in turn, so that a later one can see what the earlier ones get. */
export const collectOutputs =
  (outputsFor: (client: Client, written: IsWritten) => Output[]) =>
  (clients: readonly Client[]): Output[] => {
    const outputs: Output[] = [];
    const written: IsWritten = (file) => outputs.some((output) => "file" in output && output.file === file);
    for (const client of clients) outputs.push(...outputsFor(client, written));
    return outputs;
  };

function addressOf(piece: Placed): Address {
  if ("region" in piece) return { format: "markdown", file: piece.file, key: piece.region };
  if (!("key" in piece)) return { format: "file", file: piece.file, key: "" };
  return { format: piece.file.endsWith(".toml") ? "toml" : "json", file: piece.file, key: piece.key };
}

function textOf(piece: Placed): string {
  if ("text" in piece) return piece.text;
  if ("fields" in piece) return withFrontMatter(piece.fields, piece.body);
  if ("value" in piece) return entryText(withoutUndefined(piece.value));
  const tomlFor = (text: string) => (text.includes("\n") ? multilineToml(text) : inlineToml(text));
  return fromLines(Object.entries(piece.table).map(([key, text]) => `${key} = ${tomlFor(text)}`));
}

export interface UnitSource {
  /** As in `prisma@2`. */
  readonly label: string;
  /** The file that the pieces come from, unless one names its own. */
  readonly source: string;
  /** How messages name such a file. */
  name(source: string): string;
}

export function toUnits(pieces: readonly Piece[], origin: UnitSource, disabled = false): RenderedUnit[] {
  return pieces.flatMap((piece) => {
    if ("note" in piece) return [];
    const address = addressOf(piece);
    const source = ("source" in piece && piece.source) || origin.source;
    const { bytes, executable }: Partial<Content> = "text" in piece ? piece : {};
    const placeOf = (line: number) => ({ file: origin.name(source), line });
    const content = { ...toContent(address, textOf(piece), origin.label, placeOf), bytes, executable };
    return [{ address, content, source, disabled, isSetting: "isSetting" in piece && piece.isSetting }];
  });
}

/** What the clients cannot express. */
export const toNoteFindings = (pieces: readonly Piece[], place: () => Place): Finding[] =>
  pieces
    .filter((piece) => "note" in piece)
    .map(({ note, isLeftOut }) =>
      isLeftOut ? warning("capability-unsupported", note, place()) : info("client-limit", note),
    );
