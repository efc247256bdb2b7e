import { posix } from "node:path";
import type { Prompt, Skill, SkillFile, Subagent } from "../../clients/client.js";
import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { listIn, parseFrontMatter, withFrontMatter } from "../../io/documents/front-matter.js";
import { decode, isBlank, isText, oneLine, textOrSummary, toPlainText } from "../../io/documents/text.js";
import type { FolderFile } from "../../io/tree/folder-files.js";
import type { Source } from "../../sources/library/sources.js";
import { fillFile, fillMarkdown, type TemplateValues } from "../render/template.js";

const LONGEST_DESCRIPTION = 1024;
const WRITING_TOOLS = ["Write", "Edit", "Bash"];

function firstSentence(body: string): string | undefined {
  const paragraphs = body.replace(/<!--[^]*?-->/g, "").split(/\n\s*\n/);
  const prose =
    paragraphs.map((each) => each.replace(/^#.*/gm, "")).find((each) => !isBlank(each)) ??
    paragraphs[0]?.replace(/^#+/, "");
  return /^.{1,200}?(?:[.!?](?= |$)|$)|^.{200}/u.exec(oneLine(prose ?? ""))?.[0];
}

/** Reads a command, a subagent or a SKILL.md. With `isNamed`, its front matter must say its name and what it is for. */
export function parsePrompt(name: string, source: Source, values: TemplateValues, isNamed: boolean): Prompt {
  const text = fillMarkdown({ ...source, text: source.text.replace(/^\s*\n/, "") }, values);
  const { fields, body, isLoose } = parseFrontMatter(text);
  if (/^<!--[^]*?-->\s*\n---\n[\w-]+:/.test(text)) {
    refuse("body-invalid", "Clients ignore front matter that does not start on the first line.", {
      file: source.file,
      line: 1,
      hint: "Move the comment below it.",
    });
  }
  const given = typeof fields.description === "string" && !isBlank(fields.description) ? fields.description : undefined;
  const description = oneLine(given ?? firstSentence(body) ?? name)
    .slice(0, LONGEST_DESCRIPTION)
    .toWellFormed();
  const isSound = !isNamed || (!isLoose && given !== undefined && fields.name === name);
  const { name: _name, description: _description, ...others } = fields;
  return {
    name,
    description,
    fields,
    body,
    text: isSound ? text : withFrontMatter({ name, description: given ?? description, ...others }, body),
  };
}

export function toSubagent(prompt: Prompt): Subagent {
  const allowed = listIn(prompt.fields.tools);
  const denied = listIn(prompt.fields.disallowedTools) ?? [];
  const has = (tool: string) => (allowed?.some((each) => each.startsWith(tool)) ?? true) && !denied.includes(tool);
  const isReadOnly = prompt.fields.readonly === true || !WRITING_TOOLS.some(has);
  const isBarred = (tool: string) => isReadOnly && WRITING_TOOLS.includes(tool);
  return {
    ...prompt,
    has: (tool) => has(tool) && !isBarred(tool),
    isReadOnly,
    isRestricted: isReadOnly || allowed !== undefined || denied.length > 0,
  };
}

export const decodeSource = ({ file, bytes }: FolderFile): Source => ({ file, text: toPlainText(decode(bytes, file)) });

/** The file that a source folder must have. */
export const requireFile = (files: readonly FolderFile[], name: string, origin: () => Place): FolderFile =>
  files.find((file) => file.name === name) ??
  refuse("source-missing", `This folder has no ${name}.`, { ...origin(), hint: "Create it, with just that spelling." });

/** A file of the source folder `folder`, as it is installed. */
export function fillFolderFile(file: FolderFile, folder: string, values: TemplateValues): SkillFile {
  const common = { name: file.name, source: posix.join(folder, file.name), executable: file.executable };
  if (!isText(file.bytes)) return { ...common, text: textOrSummary(file.bytes), bytes: file.bytes };
  return { ...common, text: fillFile(decodeSource(file), values) };
}

export function parseSkill(
  name: string,
  folder: string,
  files: readonly FolderFile[],
  values: TemplateValues,
  origin: () => Place,
): Skill {
  const main = requireFile(files, "SKILL.md", origin);
  const prompt = parsePrompt(name, decodeSource(main), values, true);
  return {
    ...prompt,
    files: files.map((file) => ({
      ...fillFolderFile(file, folder, values),
      ...(file === main && { text: prompt.text }),
    })),
  };
}
