import { expect, test } from "vitest";
import { APPLY, lines, Sandbox } from "../support/sandbox.js";

const FRAGMENT = ".anamnesis/fragments/rules";
const TEXT = lines("## 규칙 नियम قواعد", "", "-\tone, for {{ project.name }}", "- two", "- three 👩‍💻", "- four");
const FILES = {
  Agentfile: lines(
    "# Ours",
    "version: 1",
    "project:",
    "  name: İstanbul",
    "tools: [claude-code, codex]",
    "fragments:",
    "  - id: rules",
    "    version: 1",
  ),
  [`${FRAGMENT}/fragment.yaml`]: lines(
    "id: rules",
    "version: 1",
    "capabilities:",
    "  - { type: project_memory, source: text.md, region: rules }",
    "  - { type: skill, name: ship, source: ship }",
  ),
  [`${FRAGMENT}/text.md`]: TEXT,
  [`${FRAGMENT}/ship/SKILL.md`]: lines("---", "name: ship", "description: Ships", "---", "", "Ship it."),
  [`${FRAGMENT}/ship/Ölçü ı.md`]: lines("Notes"),
  "AGENTS.md": lines("# Notes\tof the team"),
};

/** An edit, an update and an addition, with every file saved by `save`. Gives all that follows, in one style. */
function story({ save = (text) => text, name, env } = {}) {
  const project = new Sandbox(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, save(text)])), {
    name,
  });
  const clean = (text) =>
    text
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .trimEnd();
  const change = (path, from, to) => project.write(path, save(`${clean(project.read(path))}\n`.replace(from, to)));
  const reports = [project.json(APPLY, { env })];
  change("AGENTS.md", "one,", "mine,");
  change(`${FRAGMENT}/text.md`, "four", "four!");
  change(`${FRAGMENT}/fragment.yaml`, "version: 1", "version: 2");
  reports.push(...["check", APPLY, "add go"].map((args) => project.json(args, { env })));
  project.commit();
  reports.push(project.json("check --rev HEAD", { env }));
  const files = Object.keys(project.snapshot()).map((path) => [path, clean(project.read(path))]);
  return { reports: reports.map(({ status, findings, actions }) => ({ status, findings, actions })), files };
}

test.each([
  ["with CRLF and a BOM", { save: (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}` }],
  ["with CR alone", { save: (text) => text.replaceAll("\n", "\r") }],
  ["with no final newline", { save: (text) => text.trimEnd() }],
  ["in a folder with spaces and accents", { name: "Mes projets (été) e\u0301 & l'$x" }],
  ["in Turkish, on the far side of the date line", { env: { LC_ALL: "tr_TR.UTF-8", TZ: "Pacific/Kiritimati" } }],
])("a project that is saved %s gives the same as a clean one", (_name, options) => {
  const clean = story();
  expect(clean.reports.map(({ status }) => status)).toEqual([0, 1, 0, 0, 0]);
  expect(story(options)).toEqual(clean);
});

test.each(["", "\uFEFF", "\r\n", "# To do\n"])("a file that holds only %j is empty", (empty) => {
  const withEmpty = (path) => new Sandbox({ ...FILES, [path]: empty }).json(APPLY);
  for (const file of ["Agentfile", `${FRAGMENT}/fragment.yaml`])
    expect(withEmpty(file).findings).toMatchObject([{ file, message: "This document is empty." }]);
  for (const file of ["AGENTS.md", "CLAUDE.md", `${FRAGMENT}/text.md`, ".codex/config.toml"])
    expect(withEmpty(file)).toMatchObject({ status: 0, findings: [] });
});
