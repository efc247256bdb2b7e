import { formatImport } from "../../../engine/generators/entry-points.js";
import { warning } from "../../../findings/finding.js";
import { shellWord } from "../../../findings/wording.js";
import { writes, type Diagnosis, type Problem } from "../examination.js";

/** With core.symlinks=false, git checks a link out as a file that holds its target's name, and an agent reads only that. */
export const linkStubs: Diagnosis = async ({ tree, instructions, uses }) => {
  const problems: Problem[] = [];
  for (const { path, real } of instructions.values()) {
    const isForClaude = /(?:^|\/)CLAUDE\.md$/.test(path);
    if (real === path || (await tree.entry(path))?.kind !== "file" || (isForClaude && !uses("claude-code", path)))
      continue;
    const file = shellWord(path);
    const message = `This is a link to ${real} checked out as text, so agents read only that name.`;
    const hint = `Where links work: git config core.symlinks true, delete the file, then git checkout -- ${file}`;
    const finding = warning("link-stub", message, { file: path, line: 1, hint });
    // git would go on recording the file as a link, now to "@AGENTS.md", until it is added afresh.
    const label = `make it an import (then: git rm --cached ${file} && git add ${file})`;
    const repair = { name: "import-instead", label, changes: writes(path, `${formatImport(path, real)}\n`) };
    problems.push({ finding, repairs: isForClaude ? [repair] : [] });
  }
  return problems;
};
