import { posix } from "node:path";
import { CLIENT_FOLDERS } from "../../clients/places.js";
import { toLines, toPlainText } from "../../io/documents/text.js";
import { findPathFlaw } from "../../io/tree/tree.js";
import { findFences } from "../../units/fences.js";

/** Something in instructions that may be the name of a file, a folder or a package script. History tells which are. */
export interface PathReference {
  readonly kind: "path" | "script";
  /** As written. */
  readonly name: string;
  readonly line: number;
  /** Where in the line `name` starts. */
  readonly offset: number;
  /** The line without its references, which stays the same when another of them is corrected. */
  readonly context: string;
}

export const IGNORE_COMMENT = "anamnesis:ignore";

const SCRIPT =
  /\b(?:(?:npm|pnpm|yarn|bun)\s+run(?:-script)?(?:\s+-[\w-]+)*|pnpm|yarn|npm(?=\s+(?:test|start|stop)\b))\s+(\w(?:[\w:.-]*\w)?)/dg;
const URL = /\b[a-z][a-z+]{1,15}:\/\/\S+/g;
const CODE_SPAN = /`([^`]{1,255})`/g;
const WORD = /(?:[\p{L}\p{M}\p{N}_.@+~$%*/-]|(?<=\/)[[(][\w.-]+[\])])+/gu;

type Name = Pick<PathReference, "kind" | "name" | "offset">;

function findNames(line: string): Name[] {
  const text = line.replace(URL, (url) => " ".repeat(url.length));
  const scripts = Array.from(text.matchAll(SCRIPT), (match) => ({
    kind: "script" as const,
    name: match[1] ?? "",
    offset: match.indices?.[1]?.[0] ?? 0,
  }));
  const spans = Array.from(text.matchAll(CODE_SPAN), ({ 1: name = "", index }) => ({ name, offset: index + 1 }));
  const words = Array.from(text.matchAll(WORD), ({ 0: word, index }) => {
    // Emphasis, a full stop, the @ of an import and the glob that follows a folder are no part of the name.
    const [lead = ""] = /^(?:\*+(?![/.*])|@)/.exec(word) ?? [];
    const name = word.slice(lead.length, 300).replace(/(?<=\/)[^/]*\*.*(?<![^/*]\*+\.?)$|[*.]+$/, "");
    return { name, offset: index + lead.length };
  }).filter(({ name }) => /\/|\.\p{L}/u.test(name));
  // Only backticks can mark a name that has a space in it, or that looks like any other word.
  const quoted = spans.filter(
    ({ name, offset }) => !words.some((word) => word.offset === offset && word.name === name),
  );
  const paths = [...words, ...quoted].filter(({ name }) => /[\p{L}\p{N}]/u.test(name) && !/[*$~|<>"'=]/.test(name));
  return [...scripts, ...paths.map((path) => ({ kind: "path" as const, ...path }))];
}

/** What is left of a line without its names, its emphasis and its table or list marks. */
function withoutNames(line: string, names: readonly Name[]): string {
  const characters = line.split("");
  for (const { name, offset } of names) if (!name.includes(" ")) characters.fill(" ", offset, offset + name.length);
  const masked = characters.join("");
  return masked.replace(/[\s*_|-]+/g, " ").trim();
}

export function findReferences(saved: string): PathReference[] {
  const lines = toLines(toPlainText(saved));
  const fences = findFences(lines).of;
  const isIgnoreComment = (line = "") => line.includes(IGNORE_COMMENT) && /^\s*(?:<!--.*-->\s*|#.*)$/.test(line);
  const getLineAbove = (index: number) => lines[lines[index - 1] === "" ? index - 2 : index - 1];

  return lines.flatMap((text, index) => {
    const fence = fences[index];
    if (
      text.includes(IGNORE_COMMENT) ||
      isIgnoreComment(getLineAbove(fence?.start ?? index)) ||
      isIgnoreComment(getLineAbove(index))
    )
      return [];
    const names = findNames(text);
    const context = withoutNames(text, names);
    return names.map((name) => ({ ...name, line: index + 1, context }));
  });
}

/** The folders that a file's references may start from, nearest first: its own, the one that it instructs, and the root. */
export function listStartFolders(file: string): string[] {
  const folder = posix.dirname(file);
  const names = folder.split("/");
  const clientFolder = names.findIndex((name) => CLIENT_FOLDERS.includes(name));
  const instructed = clientFolder < 0 ? folder : names.slice(0, clientFolder).join("/") || ".";
  return [...new Set([folder, instructed, "."])];
}

/** What a path that is written in `file` could mean, from the project's root. */
export function listCandidatePaths(name: string, file: string): string[] {
  const bases = name.startsWith("/") ? ["."] : listStartFolders(file);
  const paths = bases.map((base) => posix.join(base, name).replace(/\/$/, ""));
  return [...new Set(paths)].filter((path) => path !== "." && !findPathFlaw(path));
}
