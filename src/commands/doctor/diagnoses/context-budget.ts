import { posix } from "node:path";
import { warning } from "../../../findings/finding.js";
import { abridge, joinWords } from "../../../findings/wording.js";
import { DOCUMENT_BYTES, resolvePath, type Tree } from "../../../io/tree/tree.js";
import { tomlFormat } from "../../../units/entries.js";
import { BUDGET_KEY, CODEX_CONFIG, createContextMeter, type ContextSize } from "../../status/context-size.js";
import { writes, type Diagnosis, type Problem } from "../examination.js";

const MOST_NAMED = 12;
const BUDGET_UNIT = 16_384;

/** Each part that Codex does not read to its end, with the first line of it that is lost. */
function findCutParts({ parts, budget }: ContextSize) {
  let used = 0;
  return parts.flatMap((part) => {
    const lost = part.lineBytes.map((bytes) => (used += bytes) > budget).indexOf(true);
    return lost < 0 ? [] : [{ part, line: part.line + lost }];
  });
}

async function raiseBudget(tree: Tree, { bytes, budgetFile }: ContextSize) {
  const path = await resolvePath(tree, budgetFile ?? CODEX_CONFIG);
  const saved = (await tree.read(path, DOCUMENT_BYTES))?.toString() ?? "";
  const budget = (Math.floor(bytes / BUDGET_UNIT) + 1) * BUDGET_UNIT;
  return writes(path, tomlFormat.edit(saved, path, [{ kind: "set", path: [BUDGET_KEY], value: budget }]))();
}

export const contextBudget: Diagnosis = async ({ tree, instructions, uses }) => {
  const measure = createContextMeter(tree);
  const files = [...instructions.keys()].filter((path) => /(?:^|\/)AGENTS(?:\.override)?\.md$/.test(path));
  const problems: Problem[] = [];

  for (const folder of new Set(files.map((path) => posix.dirname(path)).filter((each) => uses("codex", each)))) {
    const size = await measure(folder);
    // What is cut from the files above has been reported for their own folders.
    const cut = findCutParts(size).filter(({ part }) => posix.dirname(part.file) === folder);
    const [first] = cut;
    if (!first) continue;
    const names = cut.map(({ part, line }) =>
      part.region ? `the ${part.region} region${line > part.line ? " (in part)" : ""}` : `your text from line ${line}`,
    );
    const shown = abridge(names, MOST_NAMED);
    const [bytes, budget] = [size.bytes, size.budget].map((amount) => amount.toLocaleString("en-US"));
    const where = folder === "." ? "" : ` in ${folder}`;
    const message = `The instructions${where} come to ${bytes} bytes, and Codex reads ${budget}. Cut off from this file: ${joinWords(shown)}.`;
    const hint = "Shorten them, or move detail into files that they point to.";
    const label = `raise the limit in ${size.budgetFile ?? CODEX_CONFIG}`;
    problems.push({
      finding: warning("context-budget", message, { file: first.part.file, line: first.line, hint }),
      repairs: [{ name: "raise-budget", label, changes: () => raiseBudget(tree, size) }],
    });
  }
  return problems;
};
