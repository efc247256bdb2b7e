import { posix } from "node:path";
import type { Place } from "../../findings/finding.js";
import { jsoncValue } from "../../io/documents/json.js";
import { decode } from "../../io/documents/text.js";
import { valueAt } from "../../io/documents/values.js";
import { DATA_DIR } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import { readThrough, resolvePath } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import { proseLines } from "../../units/markdown.js";
import type { EntrypointUse, GeminiUse } from "../render/requests.js";

/** The files that Claude Code loads because of an `@path` in `lines` of `file`. It skips code spans and comments. */
export function findImports(file: string, lines: readonly string[]): string[] {
  const text = lines.join("\n").replace(/<!--[^]*?(?:-->|$)|`[^`\n]*`/g, " ");
  return Array.from(text.matchAll(/(?<=^|\s)@((?:\\ |\S)+)/g), ([, path = ""]) =>
    posix.join(posix.dirname(file), path.replaceAll("\\ ", " ")),
  );
}

/** How `file` imports `target`. */
export const formatImport = (file: string, target: string): string =>
  `@${posix.relative(`/${posix.dirname(file)}`, `/${target}`).replaceAll(" ", "\\ ")}`;

/** The paragraphs that make `file` load AGENTS.md. None if the two are one file. */
async function importParagraphs(tree: Tree, file: string, agentsMd: string, origin: () => Place): Promise<string[]> {
  const real = (path: string) => resolvePath(tree, path, { stubs: true, origin });
  const realAgentsMd = await real(agentsMd);
  const realFile = await real(file);
  if (realAgentsMd === realFile) return [];
  const bytes = await tree.read(realFile, MANAGED_FILE_BYTES);
  const imported = findImports(file, proseLines(bytes ? decode(bytes, realFile) : ""));
  return [
    ...(imported.includes(agentsMd) || imported.includes(realAgentsMd) ? [] : [formatImport(file, agentsMd)]),
    `\`${agentsMd}\` holds the instructions for this code. If its import did not load, read that file first.`,
  ];
}

export const geminiMdOf = ({ scope }: GeminiUse): string => posix.join(scope, "GEMINI.md");

/** Gemini CLI reads only GEMINI.md, unless its settings name AGENTS.md. Then an import would load that twice. */
export async function geminiText(tree: Tree, use: GeminiUse, origin: () => Place): Promise<string | undefined> {
  const { agentsMd, claudeMd } = use.inputs;
  const settings = await readThrough(tree, ".gemini/settings.json", MANAGED_FILE_BYTES);
  const names = [valueAt(jsoncValue(String(settings ?? "")), ["context", "fileName"])].flat();
  if (names.includes(posix.relative(`/${use.scope}`, `/${agentsMd}`))) return undefined;

  const real = (path: string) => resolvePath(tree, path, { stubs: true, origin });
  // A GEMINI.md that links to CLAUDE.md already has that file's import.
  if (claudeMd !== undefined && (await real(geminiMdOf(use))) === (await real(claudeMd))) return undefined;
  const paragraphs = await importParagraphs(tree, geminiMdOf(use), agentsMd, origin);
  return paragraphs.length > 0 ? `${paragraphs.join("\n\n")}\n` : undefined;
}

/** Claude Code reads AGENTS.md only where there is no CLAUDE.md, so CLAUDE.md has to import it. */
export async function entrypointText(
  tree: Tree,
  { scope, inputs }: EntrypointUse,
  origin: () => Place,
): Promise<string> {
  const { agentsMd, claudeMd, ontologyFile } = inputs;
  const paragraphs = await importParagraphs(tree, claudeMd, agentsMd, origin);
  const ontology = `\`${posix.join(scope, DATA_DIR, "ontology")}/\``;
  paragraphs.push(
    ontologyFile === undefined
      ? `Where it exists, ${ontology} describes this part of the system.`
      : `Where they exist, ${ontology} and \`${ontologyFile}\` describe the system, and \`${DATA_DIR}/handoff/active.md\` holds work in progress.`,
  );
  return `${paragraphs.join("\n\n")}\n`;
}
