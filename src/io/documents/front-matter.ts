import { fromLines, toLines, withoutBlankEnds } from "./text.js";
import { isList, isRecord } from "./values.js";
import { blockYaml } from "./yaml-scalars.js";
import { readYamlValue } from "./yaml.js";

interface FrontMatter {
  /** From the opening line to the closing one, or "" if there is none. */
  readonly head: string;
  readonly body: string;
  readonly fields: Record<string, unknown>;
  /** The head is not YAML, and its fields were read a line at a time, as Claude Code and Cursor do. */
  readonly isLoose: boolean;
}

const HEAD = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

function parseLooseFields(lines: string): Record<string, unknown> {
  const entries = lines.split(/\n(?=\S)/).flatMap((entry) => {
    const [, key, rest = ""] = /^([\w-]+):([^]*)/.exec(entry) ?? [];
    const parsed = readYamlValue(entry);
    return key ? [[key, isRecord(parsed) ? parsed[key] : rest.trim()] as const] : [];
  });
  return Object.fromEntries(entries);
}

export const extractHead = (text: string): string => HEAD.exec(text)?.[0] ?? "";

/** The front matter without its closing line. The opening line starts a YAML document too, so positions stay true. */
export const extractYamlHead = (text: string): string => extractHead(text).replace(/---[ \t]*\n?$/, "");

/** Splits plain Markdown. Front matter counts only from the first line. */
export function parseFrontMatter(text: string): FrontMatter {
  const [head = "", lines = ""] = HEAD.exec(text) ?? [];
  const value = readYamlValue(lines);
  const isLoose = value !== null && !isRecord(value);
  const body = fromLines(withoutBlankEnds(toLines(text.slice(head.length))));
  return { head, body, isLoose, fields: isRecord(value) ? value : parseLooseFields(lines) };
}

export function withFrontMatter(fields: Record<string, unknown>, body: string): string {
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  return `---\n${fromLines(blockYaml(given))}---\n${body && `\n${body}`}`;
}

/** A field that people write as a list, or as one string with commas between. Commas within brackets do not count. */
export function parseListField(value: unknown): string[] | undefined {
  if (isList(value)) return value.map(String);
  if (typeof value !== "string") return undefined;
  return Array.from(value.matchAll(/(?:\{[^}]*\}|\([^)]*\)|[^,])+/g), ([item]) => item.trim()).filter(Boolean);
}
