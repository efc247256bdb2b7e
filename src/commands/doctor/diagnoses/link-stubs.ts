import { CLIENTS } from "../../../clients/clients.js";
import { formatImport } from "../../../engine/generators/entry-points.js";
import { unlessRefused, warning } from "../../../findings/finding.js";
import { joinWords, shellWord } from "../../../findings/wording.js";
import { resolveFolder, resolveFolderOf, resolvePath, type Tree } from "../../../io/tree/tree.js";
import { withoutRepair, writes, type Diagnosis, type Problem } from "../examination.js";

const describeRelinking = (path: string) =>
  `Where links work: \`git config core.symlinks true\`, delete the file, then \`git checkout -- ${shellWord(path)}\``;

const SKILL_FOLDERS = [...new Set(CLIENTS.flatMap(({ skills }) => skills?.folders ?? []))];

/** The links to a skill, or to a client's whole folder of skills, that are text here. */
async function findSkillStubs(tree: Tree): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const folder of SKILL_FOLDERS) {
    for (const path of [folder, ...(await tree.list(folder)).map((name) => `${folder}/${name}`)]) {
      if ((await tree.entry(path))?.kind !== "file") continue;
      const real = (await unlessRefused(() => resolveFolder(tree, path))) ?? path;
      if (real === (await unlessRefused(() => resolveFolderOf(tree, path))) || real === path) continue;
      const titles = CLIENTS.filter(({ skills }) => skills?.folders.includes(folder)).map(({ title }) => title);
      const unseen = path === folder ? "those skills" : "the skill";
      const message = `This is a link to ${real} checked out as text, so ${joinWords(titles)} cannot see ${unseen}.`;
      const hint = `${describeRelinking(path)}\nElsewhere the project needs copies: turn \`link_skills\` off, and remove any link that was made by hand.`;
      problems.push(withoutRepair(warning("link-stub", message, { file: path, line: 1, hint })));
    }
  }
  return problems;
}

/** With core.symlinks=false, git checks a link out as a file that holds its target's name, and an agent reads only that. */
export const linkStubs: Diagnosis = async ({ tree, instructions, uses }) => {
  const problems: Problem[] = [];
  for (const { path, real } of instructions.values()) {
    const isForClaude = /(?:^|\/)CLAUDE\.md$/.test(path);
    // A file that is reached through a real link to its folder is no stub.
    const isStub = real !== path && real !== (await unlessRefused(() => resolvePath(tree, path)));
    if (!isStub || (await tree.entry(path))?.kind !== "file" || (isForClaude && !uses("claude-code", path))) continue;
    const file = shellWord(path);
    const message = `This is a link to ${real} checked out as text, so agents read only that name.`;
    const finding = warning("link-stub", message, { file: path, line: 1, hint: describeRelinking(path) });
    // git would go on recording the file as a link, now to "@AGENTS.md", until it is added afresh.
    const label = `make it an import (then \`git rm --cached ${file} && git add ${file}\`)`;
    const repair = { name: "import-instead", label, changes: writes(path, `${formatImport(path, real)}\n`) };
    problems.push({ finding, repairs: isForClaude ? [repair] : [] });
  }
  return [...problems, ...(await findSkillStubs(tree))];
};
