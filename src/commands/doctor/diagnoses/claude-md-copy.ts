import { posix } from "node:path";
import { findImports, formatImport } from "../../../engine/generators/entry-points.js";
import { warning } from "../../../findings/finding.js";
import { fromLines, isBlank, toLines, toPlainText, withStyleFrom } from "../../../io/documents/text.js";
import { unitId } from "../../../units/format.js";
import { readUnfencedLines } from "../../../units/markdown.js";
import { scanMarkers } from "../../../units/markers.js";
import { writes, type Diagnosis, type Examination, type InstructionFile } from "../examination.js";

const toWording = (lines: string[]) => lines.flatMap((line) => (isBlank(line) ? [] : [line.trimEnd()])).join("\n");

/** A file's text, as the regions that anamnesis manages in it and the rest. */
function split({ state }: Examination, { real, text }: InstructionFile) {
  const lines = toLines(toPlainText(text));
  const regions = scanMarkers(lines).regions.filter(({ key }) => state?.units.has(unitId({ file: real, key })));
  const rest = [...lines];
  for (const { start, end } of regions) rest.fill("", start, end + 1);
  const managed = regions.map(({ start, end }) => fromLines(lines.slice(start, end + 1)));
  return { managed, own: toWording(rest), whole: toWording(lines) };
}

/** Whether all that `claude` holds, beside its managed regions, is what `agents` holds. */
export function isCopy(examination: Examination, claude: InstructionFile, agents: InstructionFile): boolean {
  const copy = split(examination, claude);
  const original = split(examination, agents);
  return claude.real !== agents.real && copy.own !== "" && (copy.own === original.own || copy.own === original.whole);
}

export const claudeMdCopy: Diagnosis = (examination) =>
  [...examination.instructions.values()].flatMap((claude) => {
    const agents = examination.instructions.get(posix.join(posix.dirname(claude.path), "AGENTS.md"));
    const isPlainClaudeMd = posix.basename(claude.path) === "CLAUDE.md" && claude.real === claude.path;
    if (!isPlainClaudeMd || !examination.uses("claude-code", claude.path)) return [];
    if (!agents || !isCopy(examination, claude, agents)) return [];

    const { managed } = split(examination, claude);
    const isImported = findImports(claude.path, managed.flatMap(readUnfencedLines)).includes(agents.path);
    const text = [...(isImported ? [] : [`${formatImport(claude.path, agents.path)}\n`]), ...managed].join("\n");
    const harm = isImported ? "Claude Code loads the text twice" : "the two will drift apart";
    const message = `This is a copy of ${agents.path}, so ${harm}.`;
    const changes = writes(claude.path, withStyleFrom(claude.text, text));
    const repair = { name: "import-instead", label: "import it instead", isSafe: true, changes };
    return [{ finding: warning("claude-md-copy", message, { file: claude.path, line: 1 }), repairs: [repair] }];
  });
