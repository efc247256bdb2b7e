import { unescape } from "node:querystring";
import type { Code } from "../../findings/codes.js";
import { error, isError, Refusal, refuse, warning, type Finding } from "../../findings/finding.js";
import { extractHead, extractYamlHead } from "../../io/documents/front-matter.js";
import { readDocument, type DocumentFormat } from "../../io/documents/pipeline.js";
import { decode, toLines, toPlainText } from "../../io/documents/text.js";
import { isList, isRecord } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type AgentSkill } from "../../io/generated/agent-skill.js";
import { DOCUMENT_BYTES, refuseOverLimit } from "../../io/tree/tree.js";
import { readUnfencedLines } from "../../units/markdown.js";

export const SKILL_FILE = "SKILL.md";
const START = { line: 1, column: 1, pointer: "" };

const FRONT_MATTER: DocumentFormat<AgentSkill> = { limit: DOCUMENT_BYTES, parse: parseYaml, validate };

/** Keys beyond the open format, which are read by Claude Code, Cursor or Copilot. */
const CLIENT_KEYS = `agent argument-hint arguments background context disable-model-invocation disallowed-tools effort
  hooks model paths shell user-invocable when_to_use`.split(/\s+/);

const isForClients = ([key, value]: [string, unknown]) =>
  CLIENT_KEYS.includes(key) || (key === "allowed-tools" && isList(value));

const SECTIONS: readonly (readonly [Code, ...headings: string[]])[] = [
  ["skill-trigger-required", "## Trigger"],
  ["skill-inputs-required", "## Inputs"],
  ["skill-outputs-required", "## Outputs", "## Exact outputs"],
  ["skill-stop-condition-required", "## Stop condition", "## Stop conditions"],
];

export interface SkillRules {
  /** What clients add to the format is an error, not a warning. */
  readonly strict?: boolean;
  readonly skillPolicy?: "open-format" | "catalog";
  /** The names that the skill may have. Empty for any, where it is in no folder of its own. */
  readonly folders: readonly string[];
}

/** An inline link or picture, a link's definition, and an HTML attribute. */
const LINKS = [
  /\]\([ \t]*(<[^>]*>|[^\s)]+)/g,
  /^ {0,3}\[(?!\^)[^\]]+\]:[ \t]*(<[^>]*>|\S+)(?=[ \t]*$|[ \t]+["'(])/g,
  /\b(?:href|src)=["']([^"']+)/g,
];
/** In prose and code only these are the skill's own files: `cd ../foo` is about the project. */
const OWN_PATH = /(?<=^|[\s`"'])(?:\.\/)?(?:references|scripts|assets)\/[^\s`"']*/g;

function escapes(target: string): boolean {
  const bare = target.replace(/^<|>$/g, "");
  if (/^(?:https?:|mailto:|#)/i.test(bare)) return false;
  const path = unescape(bare.replace(/[?#].*/, ""));
  return /^\/|\\|^[A-Za-z][\w+.-]*:/.test(path) || path.split("/").includes("..");
}

/** The line and column of each reference that leads out of the skill's folder. */
function findEscapingReferences(text: string): { line: number; column: number }[] {
  const prose = readUnfencedLines(text).map((line) => line.replace(/`[^`]*`/g, (span) => " ".repeat(span.length)));
  return toLines(text).flatMap((whole, index) => {
    const allLinks = LINKS.flatMap((link) => [...(prose[index] ?? "").matchAll(link)]);
    const links = allLinks.filter(([, target = ""]) => escapes(target));
    const paths = [...whole.matchAll(OWN_PATH)].filter(([path]) => path.split("/").includes(".."));
    return (links.length > 0 ? links : paths).map((match) => ({ line: index + 1, column: match.index + 1 }));
  });
}

function checkCatalogPolicy(body: string, file: string): Finding[] {
  const lines = new Set(readUnfencedLines(body).map((line) => line.trimEnd()));
  const missing: [Code, string][] = [];
  for (const [code, ...headings] of SECTIONS)
    if (!headings.some((heading) => lines.has(heading))) missing.push([code, `the section \`${headings[0]}\``]);
  if (!/do\s+not\s+trigger/i.test(body))
    missing.push(["skill-non-trigger-required", 'a sentence with "Do not trigger"']);
  const details = { file, ...START, hint: "Add it." };
  return missing.map(([code, what]) => error(code, `A skill in a catalogue needs ${what}.`, details));
}

/** Judges a SKILL.md. Throws a refusal if any finding is an error. */
export function readSkill(file: string, bytes: Buffer, rules: SkillRules): { name: string; findings: Finding[] } {
  refuseOverLimit(file, bytes.length, DOCUMENT_BYTES);
  const text = toPlainText(decode(bytes, file));
  const head = extractHead(text);
  if (head === "")
    refuse("skill-frontmatter-malformed", "A skill starts with front matter, from its first line on.", {
      file,
      ...START,
      hint: "Put `name` and `description` between two `---` lines, with nothing above them.",
    });

  let extras: string[] = [];
  const parse: DocumentFormat<AgentSkill>["parse"] = (source) => {
    const parsed = parseYaml(source);
    if (rules.strict || !("value" in parsed) || !isRecord(parsed.value)) return parsed;
    const entries = Object.entries(parsed.value);
    extras = entries.filter(isForClients).map(([key]) => key);
    return { ...parsed, value: Object.fromEntries(entries.filter((entry) => !isForClients(entry))) };
  };
  const { value, locate } = readDocument({ ...FRONT_MATTER, parse }, file, Buffer.from(extractYamlHead(head)));

  const [folder] = rules.folders;
  const findings = extras.map((key) => {
    const isToolList = key === "allowed-tools";
    const message = `\`${key}\`${isToolList ? " as a list" : ""} is beyond the open format, so some clients ignore it.`;
    return warning(isToolList ? "schema-type-mismatch" : "schema-unknown-property", message, locate([key], "key"));
  });
  if (folder !== undefined && !rules.folders.includes(value.name)) {
    const details = { ...locate(["name"]), hint: `Write \`name: ${folder}\`, or rename the folder.` };
    findings.push(error("skill-directory-name-mismatch", "`name` must be the name of the skill's folder.", details));
  }
  const body = text.slice(head.length);
  // The front matter stays as blank lines, so that the line numbers hold.
  for (const position of findEscapingReferences(head.replace(/.+/g, "") + body)) {
    const hint = "Move the file into the folder, or link to it by an https address.";
    const details = { file, ...position, pointer: "", hint };
    findings.push(error("skill-reference-escape", "This reference leads out of the skill's folder.", details));
  }
  if (rules.skillPolicy === "catalog") findings.push(...checkCatalogPolicy(body, file));
  if (findings.some(isError)) throw new Refusal(findings);
  return { name: value.name, findings };
}
