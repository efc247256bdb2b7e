import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restore } from "../released/stored.js";
import { Remote } from "../support/remote.js";
import { APPLY, CHECKOUT, lines, Sandbox, withCapabilities } from "../support/sandbox.js";

const SKILL = `---\nname: deploy\ndescription: Deploys\n---\n\n${lines("Build.", "", "Test.", "", "Ship.")}`;
const FILE = ".claude/skills/deploy/SKILL.md";
const SOURCE = ".anamnesis/fragments/team/deploy/SKILL.md";
const CAPABILITIES = [{ type: "skill", name: "deploy", source: "deploy" }];
const MERGED = SKILL.replace("Build.", "Build mine.").replace("Ship.", "Ship new.");

const withSkill = (options) =>
  withCapabilities(CAPABILITIES, { "deploy/SKILL.md": SKILL }, { tools: ["claude-code"], ...options });
const listBases = (project) => Object.keys(project.snapshot()).filter((path) => path.includes("/by-hash/"));

function editBoth(project) {
  project.edit(FILE, "Build.", "Build mine.");
  project.edit(SOURCE, "Ship.", "Ship new.");
}

test("unedited skills cost under 5% of their size, and one line a file for all copies", () => {
  const project = new Sandbox();
  const names = Array.from({ length: 5 }, (_name, index) => `skill-number-${index}`);
  const paths = ["SKILL.md", ...Array.from({ length: 5 }, (_path, index) => `references/topic-${index}.md`)];
  const text = (seed) => `---\ndescription: D\n---\n${`Line of ${seed}.\n`.repeat(1000).slice(0, 10_000)}\n`;
  const files = Object.fromEntries(
    names.flatMap((name) => paths.map((path) => [`${name}/${path}`, text(name + path)])),
  );
  project.publish("team", "", { capabilities: names.map((name) => ({ type: "skill", name, source: name })), files });
  project.agentfile(["team"], { tools: ["claude-code", "codex"] });
  project.ok(`${APPLY} --library ../library`);
  project.commit();
  const committed = project.git("ls-files", ".anamnesis").split("\n");
  const bytes = committed.reduce((sum, path) => sum + project.read(path).length, 0);
  expect(bytes).toBeLessThan(0.05 * 30 * 10_000);
  expect(project.read(".anamnesis/manifest.lock.json").match(/topic-0\.md/g)).toHaveLength(5);
});

test("keep commits a base once for all copies, and restore takes it away", () => {
  const project = withSkill({ tools: ["claude-code", "codex"] });
  expect(listBases(project)).toEqual([]);
  project.edit(FILE, "Build.", "Build mine.");
  project.ok("keep");
  expect(listBases(project).map((path) => project.read(path))).toEqual([SKILL]);
  project.ok("restore team");
  expect(listBases(project)).toEqual([]);
});

describe("an edit merges", () => {
  test("outside git", () => {
    const project = withSkill({ git: false });
    project.remove(".anamnesis/backups");
    editBoth(project);
    project.ok(APPLY);
    expect(project.read(FILE)).toBe(MERGED);
  });

  test.each([
    ["is not committed", () => undefined],
    ["was kept", (project) => (project.edit(FILE, "Build.", "Build mine."), project.ok("keep"))],
  ])("in a shallow clone, where it %s", (_name, before) => {
    const origin = withSkill();
    origin.commit();
    before(origin);
    origin.commit();
    const clone = new Sandbox({}, { git: false });
    clone.git("clone", "--quiet", "--depth=1", `file://${origin.root}`, ".");
    clone.write(FILE, SKILL.replace("Build.", "Build mine."));
    clone.edit(SOURCE, "Ship.", "Ship new.");
    clone.ok(APPLY);
    expect(clone.read(FILE)).toBe(MERGED);
  });

  test("on the base that the library has at the fragment's own commit", () => {
    const remote = new Remote();
    function publish(text, version) {
      remote.fragment("team", "", {
        at: "fragments/team",
        version,
        capabilities: CAPABILITIES,
        files: { "deploy/SKILL.md": text },
      });
      remote.commit();
    }
    publish(SKILL, 1);
    const project = new Sandbox({}, { git: false });
    project.agentfile(["team"], { version: 2, tools: ["claude-code"], libraries: [{ name: "org", git: remote.url }] });
    project.ok(APPLY);
    project.remove(".anamnesis/state");
    project.remove(".anamnesis/backups");
    project.edit(FILE, "Build.", "Build mine.");
    publish(SKILL.replace("Ship.", "Ship new."), 2);
    project.ok("library update");
    project.ok(APPLY);
    expect(project.read(FILE)).toBe(MERGED);
  });
});

test("where the base is truly gone it is a two-way conflict, and nothing is lost", () => {
  const project = withSkill({ git: false });
  project.remove(".anamnesis/state");
  project.remove(".anamnesis/backups");
  editBoth(project);
  expect(project.json(APPLY)).toMatchObject({ status: 1, actions: { [FILE]: "conflict" } });
  expect(project.read(FILE)).toBe(SKILL.replace("Build.", "Build mine."));
});

test("one branch's kept edit and another's update merge, and keep then commits the new base", () => {
  const project = withSkill();
  project.commit();
  project.ok("git install");
  project.git("switch", "--quiet", "--create", "edit");
  project.edit(FILE, "Build.", "Build mine.");
  project.ok("keep");
  project.commit();
  project.git("switch", "--quiet", "main");
  project.edit(SOURCE, "Ship.", "Ship new.");
  project.ok(APPLY);
  project.commit();
  project.git("merge", "--no-edit", "edit");
  expect(project.read(FILE)).toBe(MERGED);
  expect(project.json("check")).toMatchObject({ status: 0, codes: ["base-damaged"] });
  project.ok(["keep", FILE]);
  expect(project.json("check").findings).toEqual([]);
});

describe("a project at lock version 1", () => {
  const CODEX = FILE.replace(".claude", ".agents");
  const open = () => restore(JSON.parse(fs.readFileSync(join(CHECKOUT, "test/released/copies/0.1.0.json"), "utf8")));

  test("is migrated by the first write, and undo takes that back", () => {
    const project = open();
    const before = project.snapshot();
    project.edit(SOURCE, "Ship.", "Ship new.");
    project.ok(APPLY);
    expect(project.lock()).toMatchObject({ lockVersion: "2", schemaVersion: "2" });
    expect(project.read(FILE)).toBe(MERGED);
    expect(project.exists(`.anamnesis/base/${CODEX}.base`)).toBe(false);
    project.ok("undo");
    project.write(SOURCE, SKILL);
    expect(project.snapshot()).toEqual(before);
  });

  test("has its kept edit carried only when keep names it", () => {
    const project = open();
    expect(project.json("check")).toMatchObject({ status: 0, findings: [{ code: "copies-differ", unit: FILE }] });
    project.ok("keep");
    project.ok(APPLY);
    expect(project.read(CODEX)).toBe(SKILL);
    expect(project.json("check").codes).toEqual(["copies-differ"]);
    project.ok(["keep", FILE]);
    expect(project.read(CODEX)).toBe(SKILL.replace("Build.", "Build mine."));
    expect(project.json("check").findings).toEqual([]);
  });
});
