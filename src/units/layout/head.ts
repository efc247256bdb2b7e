import { readYamlValue } from "../../io/documents/yaml.js";
import type { Block } from "./blocks.js";

const DELIMITER = /^---[ \t]*$/;
const ENTRY_START = /^(?:\w[\w.-]*:|#)/;

/** A field on one line whose value is a string by any reading: plain, or quoted with no escapes. */
const SIMPLE_FIELD = /^([a-z][\w-]*): +(?:"([^"\\]*)"|'([^']*)'|([a-z].*))$/i;
const NOT_A_PLAIN_STRING = /^(?:true|false|null)$|:(?:\s|$)|\s#/i;

/** Comments, anchors and tags start with these, and leave no trace in a value. */
const countSigns = (text: string) => text.replace(/[^#&!]+/g, "").length;

/** A field as JSON, or undefined if that would not say all that its text does. */
function toFieldWording(entry: string): string | undefined {
  const [, key, doubleQuoted, singleQuoted, plain] = SIMPLE_FIELD.exec(entry.trimEnd()) ?? [];
  if (key && !entry.includes("\n") && !NOT_A_PLAIN_STRING.test(plain ?? ""))
    return JSON.stringify({ [key]: doubleQuoted ?? singleQuoted ?? plain });
  const value = readYamlValue(`${entry}\n`);
  if (typeof value !== "object" || value === null) return undefined;
  const json = JSON.stringify(value);
  if (countSigns(json) !== countSigns(entry)) return undefined;
  // To YAML, versions 1.1 and 1.10 are one number, and JSON puts keys that are numbers in order.
  return /[:[,]-?\d|"\d+":/.test(json) ? `${json} ${entry.match(/\d+/g)?.join(" ")}` : json;
}

/** The blocks of the front matter: its delimiters, and each field. What is not YAML counts as it was typed. */
export function scanHead(lines: readonly string[]): Block[] {
  if (!DELIMITER.test(lines[0] ?? "")) return [];
  const last = lines.findIndex((line, index) => index > 0 && DELIMITER.test(line));
  if (last < 0) return [];
  const blocks: Block[] = [{ wording: "head", start: 0, end: 1 }];
  for (let start = 1, next = 2; start < last; start = next++) {
    if (lines[start] === "") continue;
    while (next < last && !ENTRY_START.test(lines[next] ?? "")) next++;
    const entry = lines.slice(start, next).join("\n");
    const wording = toFieldWording(entry) ?? JSON.stringify(entry.trimEnd());
    blocks.push({ wording: `field ${wording}`, start, end: next });
  }
  return [...blocks, { wording: "body", start: last, end: last + 1 }];
}
