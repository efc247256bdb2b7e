import { join } from "node:path";
import { expect, test } from "vitest";
import { APPLY, CHECKOUT, lines, withCapabilities } from "../support/sandbox.js";

const BODY = lines(
  "Build the image and push it to the registry before anything else, because the cluster pulls it by its digest and not by its tag.",
  "",
  "* Run the *smoke* tests",
  "* Watch the __error rate__",
  "",
  "|stage|wait|",
  "|-|-|",
  "|canary|ten minutes|",
  "",
  "Tell the team when it is done.",
);
const HEAD = lines("---", "name: deploy", "description: Deploys", "---", "");
const OWN = ".anamnesis/fragments/team";
const SOURCES = [`${OWN}/deploy/SKILL.md`, `${OWN}/rules.md`];
const FILES = [".claude/skills/deploy/SKILL.md", ".agents/skills/deploy/SKILL.md", "AGENTS.md"];

function withProse() {
  const capabilities = [
    { type: "skill", name: "deploy", source: "deploy" },
    { type: "project_memory", region: "team", source: "rules.md" },
  ];
  const project = withCapabilities(capabilities, { "deploy/SKILL.md": HEAD + BODY, "rules.md": BODY });
  project.commit();
  return project;
}

function format(project, files = FILES) {
  const prettier = join(CHECKOUT, "node_modules/prettier/bin/prettier.cjs");
  project.spawn(process.execPath, [prettier, "--write", "--prose-wrap", "always", ...files]);
  for (const file of files) expect(project.read(file)).toContain("- Run the _smoke_ tests");
}

const readWords = (project, file) => project.read(file).replaceAll(/\s+/g, " ");

test("after Prettier, check passes and a change to a wrapped paragraph arrives unattended", () => {
  const project = withProse();
  format(project);
  expect(project.json("check --strict")).toMatchObject({ status: 0, findings: [] });
  project.commit();
  project.ok("check --staged");
  for (const source of SOURCES) project.edit(source, "by its digest", "by its hash");
  project.ok(APPLY);
  for (const file of FILES) expect(readWords(project, file)).toContain("pulls it by its hash and not by its tag.");
  project.ok("check --strict");
});

test("a kept edit stays kept through Prettier, and merges with the next change", () => {
  const project = withProse();
  for (const file of [FILES[0], "AGENTS.md"]) project.edit(file, "Tell the team", "Tell the whole team");
  project.ok("keep");
  format(project);
  expect(project.json("check")).toMatchObject({ status: 0, findings: [] });
  for (const source of SOURCES) project.edit(source, "by its digest", "by its hash");
  project.ok(APPLY);
  for (const file of FILES) expect(readWords(project, file)).toMatch(/by its hash and .* Tell the whole team/);
});

test("copies that differ in layout alone do not differ, and a changed word is still drift", () => {
  const project = withProse();
  format(project, [FILES[0]]);
  expect(project.json("check --strict").findings).toEqual([]);
  project.edit(FILES[0], "ten minutes", "two minutes");
  expect(project.json("check")).toMatchObject({ status: 1, codes: ["edited"] });
  project.ok("keep");
  expect(project.read(FILES[1])).toContain("two minutes");
  expect(project.json("check").findings).toEqual([]);
});
