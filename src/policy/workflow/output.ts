import { joinWords } from "../../findings/wording.js";
import { readJsonValue } from "../../io/documents/json.js";
import { toPlainText } from "../../io/documents/text.js";
import { isRecord } from "../../io/documents/values.js";
import type { OutputSchema } from "../../io/generated/intent-dna.js";
import { readUnfencedLines } from "../../units/markdown.js";

const normaliseHeading = (name: string) =>
  name
    .normalize("NFC")
    .toLowerCase()
    .replace(/^[\s*_"#\d.)]+|[\s*_":#]+$/g, "");

function listHeadings(text: string): string[] {
  const lines = readUnfencedLines(text);
  return lines.filter(
    (line, index) => /^ {0,3}#{1,6}\s/.test(line) || /^ {0,3}(?:=+|-+)\s*$/.test(lines[index + 1] ?? "x"),
  );
}

/** Undefined if the text is not of that format at all. */
function listSections(text: string, format: OutputSchema["format"]): string[] | undefined {
  if (format === "csv") return (toPlainText(text).split("\n")[0] ?? "").split(/[,;\t]/);
  if (format !== "json") return listHeadings(text);
  const value = readJsonValue(text);
  return isRecord(value) ? Object.keys(value) : value === undefined ? undefined : [];
}

/** What a report lacks, as the end of a sentence. Undefined if it fits. */
export function findOutputFlaw(
  { format, required_sections: required = [] }: OutputSchema,
  text: string,
): string | undefined {
  const sections = listSections(text, format)?.map(normaliseHeading);
  if (!sections) return "is not valid JSON";
  // "Verdict: PASS" is the section Verdict.
  const hasSection = (name: string) => sections.some((section) => section === name || section.startsWith(`${name}:`));
  const missing = required.filter((name) => !hasSection(normaliseHeading(name)));
  return missing.length > 0 ? `lacks ${joinWords(missing)}` : undefined;
}
