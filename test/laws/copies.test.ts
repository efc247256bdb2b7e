// The seventh law has a world of its own, since it needs every client and several copies of each thing.
import fc from "fast-check";
import { expect, test } from "vitest";
import { APPLY, SIX_TOOLS, withCapabilities } from "../support/sandbox.js";

const LINES = 3;
const BODY = Array.from({ length: LINES }, (_line, index) => `Line ${index}:\n`).join("\n");
const PROMPT = `---\nname: it\ndescription: It\n---\n\n${BODY}`;
const SKILL_FOLDERS = [".claude/skills/it", ".agents/skills/it"];

/** The copies of each source. */
const COPIES = {
  "it/SKILL.md": SKILL_FOLDERS.map((folder) => `${folder}/SKILL.md`),
  "rule.md": [".claude/rules/it.md", ".cursor/rules/it.mdc"],
  "go.md": [
    ".claude/commands/go.md",
    ".agents/skills/go/SKILL.md",
    ".gemini/commands/go.toml",
    ".opencode/commands/go.md",
  ],
  "agent.md": [".claude/agents/it.md", ".codex/agents/it.toml", ".github/agents/it.agent.md", ".gemini/agents/it.md"],
};

const CAPABILITIES = [
  { type: "skill", name: "it", source: "it" },
  { type: "rule", name: "it", source: "rule.md", globs: ["*.ts"] },
  { type: "slash_command", name: "go", source: "go.md" },
  { type: "subagent", name: "it", source: "agent.md" },
];

const happening = fc.record({
  kind: fc.constantFrom("edit", "edit", "edit", "publish", "add", "delete"),
  source: fc.constantFrom(...Object.keys(COPIES)),
  copy: fc.nat(3),
  line: fc.nat(LINES - 1),
});
const command = fc.constantFrom("keep", APPLY, `${APPLY} --on-conflict ours`);
const story = fc.array(fc.record({ happenings: fc.array(happening, { minLength: 1, maxLength: 3 }), command }), {
  minLength: 2,
  maxLength: 5,
});

function play(rounds) {
  const sources = Object.fromEntries(Object.keys(COPIES).map((name) => [name, PROMPT]));
  const project = withCapabilities(CAPABILITIES, sources, { tools: SIX_TOOLS, git: false });
  const readLines = (file) => project.read(file).match(/^Line.*/gm);
  const listFiles = (folder) =>
    Object.keys(project.snapshot()).flatMap((path) =>
      path.startsWith(`${folder}/`) ? [path.slice(folder.length)] : [],
    );
  const typed = [];
  let count = 0;
  try {
    for (const { happenings, command: words } of rounds) {
      for (const { kind, source, copy, line } of happenings) {
        const word = `w${count++}x`;
        const file =
          kind === "publish" ? `.anamnesis/fragments/team/${source}` : COPIES[source][copy % COPIES[source].length];
        const folder = SKILL_FOLDERS[copy % 2];
        const added = listFiles(folder).find((path) => path !== "/SKILL.md");
        if (kind === "add") project.write(`${folder}/${word}.md`, "New.\n");
        else if (kind === "delete" && added) project.remove(folder + added);
        else if (kind !== "delete") project.edit(file, `Line ${line}:`, `Line ${line}: ${word}`);
        if (kind === "edit") typed.push({ word, source });
      }
      const { status, codes } = project.json(words);
      // Nobody chose to drop a word, whether or not the command could go ahead.
      for (const { word, source } of typed) expect(COPIES[source].flatMap(readLines).join(), word).toContain(word);
      if (status !== 0) {
        expect(codes).toContain("conflict");
        continue;
      }
      for (const [first, ...others] of Object.values(COPIES))
        for (const other of others) expect(readLines(other), other).toEqual(readLines(first));
      expect(listFiles(SKILL_FOLDERS[1])).toEqual(listFiles(SKILL_FOLDERS[0]));
      expect(project.json("check").codes.filter((code) => code !== "stale")).toEqual([]);
    }
  } finally {
    project.dispose();
  }
}

test("7. after keep or a clean update, all copies of a text say the same", () => {
  fc.assert(fc.property(story, play), {
    seed: Number(process.env.LAW_SEED ?? 1),
    numRuns: Number(process.env.LAW_RUNS ?? 12),
  });
});
