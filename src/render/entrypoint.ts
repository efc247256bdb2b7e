import { posix } from "node:path";
import { decode } from "../documents/text.js";
import type { Place } from "../findings/finding.js";
import { proseLines } from "../hosts/markdown.js";
import { HOME } from "../tree/layout.js";
import { HOST_BYTES } from "../tree/limits.js";
import { resolvePath } from "../tree/paths.js";
import type { Tree } from "../tree/tree.js";
import type { EntrypointUse } from "./uses.js";

export const ENTRYPOINT_REGION = "anamnesis-claude-code-entrypoint";

/** The files that Claude Code loads because of an `@path` in `lines` of `file`. It skips code spans and comments. */
export function importsIn(file: string, lines: readonly string[]): string[] {
  const text = lines.join("\n").replace(/<!--[^]*?(?:-->|$)|`[^`\n]*`/g, " ");
  return Array.from(text.matchAll(/(?<=^|\s)@((?:\\ |\S)+)/g), ([, path = ""]) =>
    posix.join(posix.dirname(file), path.replaceAll("\\ ", " ")),
  );
}

/** How `file` imports `target`. */
export const importOf = (file: string, target: string): string =>
  `@${posix.relative(`/${posix.dirname(file)}`, `/${target}`).replaceAll(" ", "\\ ")}`;

/** Claude Code reads AGENTS.md only where there is no CLAUDE.md, so CLAUDE.md has to import it. */
export async function entrypointText(
  tree: Tree,
  { scope, inputs }: EntrypointUse,
  origin: () => Place,
): Promise<string> {
  const { agentsMd, claudeMd, ontologyFile } = inputs;
  const real = (path: string) => resolvePath(tree, path, { stubs: true, origin });
  const [realAgentsMd, realClaudeMd] = [await real(agentsMd), await real(claudeMd)];
  const paragraphs: string[] = [];

  if (realAgentsMd !== realClaudeMd) {
    const bytes = await tree.read(realClaudeMd, HOST_BYTES);
    const imported = importsIn(claudeMd, proseLines(bytes ? decode(bytes, realClaudeMd) : ""));
    if (!imported.includes(agentsMd) && !imported.includes(realAgentsMd)) paragraphs.push(importOf(claudeMd, agentsMd));
    paragraphs.push(
      `\`${agentsMd}\` holds the instructions for this code. If its import did not load, read that file first.`,
    );
  }
  const ontology = `\`${posix.join(scope, HOME, "ontology")}/\``;
  paragraphs.push(
    ontologyFile === undefined
      ? `Where it exists, ${ontology} describes this part of the system.`
      : `Where they exist, ${ontology} and \`${ontologyFile}\` describe the system, and \`${HOME}/handoff/active.md\` holds work in progress.`,
  );
  return `${paragraphs.join("\n\n")}\n`;
}
