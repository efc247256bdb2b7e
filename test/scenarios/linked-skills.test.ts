import fs from "node:fs";
import { expect, test } from "vitest";
import { APPLY, expectRefusal, lines, RULES, Sandbox, withFault, WITHOUT_GIT } from "../support/sandbox.js";

const LINK = ".claude/skills/review";
const REAL = ".agents/skills/review";
const TARGET = "../../.agents/skills/review";
const HEAD = lines("---", "name: review", "description: Review code.", "disable-model-invocation: true", "---", "");

const publish = (project, rules = RULES, version = 1) =>
  project.fragment("team", "", {
    version,
    capabilities: [{ type: "skill", name: "review", source: "review" }],
    files: { "review/SKILL.md": HEAD + rules, "review/scripts/run.sh": "echo hi\n" },
  });

const configure = (project, isOn, tools = ["claude-code", "codex"]) =>
  project.agentfile(["team"], { version: 2, tools, settings: { link_skills: isOn } });

function prepare(isOn, options = {}) {
  const project = new Sandbox({}, options);
  publish(project);
  fs.chmodSync(project.path(".anamnesis/fragments/team/review/scripts/run.sh"), 0o755);
  configure(project, isOn);
  return project;
}

function install(isOn, options = {}) {
  const project = prepare(isOn, options);
  project.ok(APPLY);
  return project;
}

const isLinked = (project) => project.snapshot()[LINK] === `-> ${TARGET}`;

function expectSettled(project) {
  project.ok("check");
  expect(project.ok(APPLY)).toContain("Nothing to change.");
}

/** Checks the last commit out again, as git does where it cannot make links. */
function checkOutAsText(project, link = LINK) {
  project.commit();
  project.git("config", "core.symlinks", "false");
  fs.unlinkSync(project.path(link));
  project.git("checkout", "--", link);
  expect(fs.lstatSync(project.path(link)).isFile()).toBe(true);
}

test("a skill is one folder and a link, in the work tree, the index and a commit", () => {
  const project = prepare(true);
  expect(project.ok("update --allow-exec-adapters")).toContain(`+a link to ${TARGET}`);
  expect(project.exists(".claude")).toBe(false);
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
  expectSettled(project);
  project.commit();
  for (const args of ["check --staged", "check --rev HEAD", "status", "diff", "log"]) project.ok(args);
  expect(project.json("doctor").codes).toEqual([]);

  project.edit(`${LINK}/SKILL.md`, "- one", "- one, mine");
  expect(project.json("check").findings).toMatchObject([{ code: "edited", unit: `${REAL}/SKILL.md` }]);
  project.ok(`keep ${LINK}/SKILL.md`);
  publish(project, RULES.replace("five", "cinq"), 2);
  project.ok(APPLY);
  expect(project.read(`${LINK}/SKILL.md`)).toMatch(/one, mine[^]*cinq/);

  project.commit();
  project.git("rm", "--quiet", "--cached", LINK);
  expect(project.json("check --staged").findings).toMatchObject([
    { code: "missing", unit: LINK, hint: expect.stringContaining(`git add ${LINK}`) },
  ]);
  project.git("commit", "--quiet", "--message", "Drop the link");
  const [{ message }] = project.json("check --rev HEAD").findings;
  expect(message).toContain(project.git("rev-parse", "--short=7", "HEAD"));
});

test("--link sets the option, and version 1 does not have it", () => {
  const fresh = new Sandbox();
  fresh.ok("init --link --tools all --allow-exec-adapters");
  expect(fresh.read("Agentfile")).toMatch(/version: 2[^]*link_skills: true/);
  fresh.ok("check");

  const project = prepare(false);
  project.agentfile([], { settings: { link_skills: true } });
  expectRefusal(project, "update", { code: "schema-unknown-property" });
  project.agentfile([], { tools: ["claude-code", "codex"] });
  project.ok(APPLY);
  expectRefusal(project, "add team --link", { code: "migration-needed" });
  project.ok("add team --link --yes --allow-exec-adapters");
  expect(isLinked(project)).toBe(true);
  expectSettled(project);
});

test("a link needs consent, also for a client that comes later", () => {
  const project = prepare(true);
  configure(project, true, ["codex"]);
  project.ok(APPLY);
  configure(project, true);
  expect(project.json("update --apply").actions[LINK]).toBe("withheld");
  expect(project.exists(LINK)).toBe(false);
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
});

test("switching on and off keeps edits and added files, and undo takes each back", () => {
  const project = install(false);
  for (const folder of [LINK, REAL]) {
    project.edit(`${folder}/SKILL.md`, "- one", "- one, mine");
    project.write(`${folder}/notes.md`, "Mine.\n");
  }
  project.ok(APPLY);
  project.commit();
  const copies = project.snapshot();

  for (const [isOn, code] of [
    [true, "skill-linked"],
    [false, "skill-unlinked"],
  ]) {
    configure(project, isOn);
    const before = project.snapshot();
    expect(project.json("check").findings).toMatchObject([
      { code: "stale", message: expect.stringContaining("link_skills") },
    ]);
    project.ok("update");
    project.ok("status");
    expect(project.json("doctor").codes).not.toContain("link-stub");
    expect(project.snapshot()).toEqual(before);
    expect(project.json("update --apply")).toMatchObject({ status: 0, codes: [code] });
    expect(isLinked(project)).toBe(isOn);
    expectSettled(project);
    const after = project.snapshot();
    const { backup } = project.json("undo");
    expect(project.snapshot()).toEqual(before);
    project.ok(`undo ${backup}`);
    expect(project.snapshot()).toEqual(after);

    project.git("add", "Agentfile");
    const staging = /git add (.*)/.exec(project.json("check --staged").findings[0].hint)[1];
    project.git("add", ...staging.split(" "));
    project.ok("check --staged");
    project.commit();
  }
  expect(project.snapshot()).toEqual(copies);
  expect(fs.statSync(project.path(`${LINK}/scripts/run.sh`)).mode & 0o100).toBe(0o100);
});

test("copies that differ stay copies until they are alike", () => {
  const project = install(false);
  project.write(`${LINK}/__pycache__/run.pyc`, "x");
  configure(project, true);
  expect(project.json(APPLY).findings).toMatchObject([
    { code: "skill-not-linked", hint: expect.stringContaining("move __pycache__") },
  ]);
  project.ok("check");
  project.remove(`${LINK}/__pycache__`);

  project.edit(`${LINK}/SKILL.md`, "- one", "- one, Claude's");
  project.edit(`${REAL}/SKILL.md`, "- one", "- one, Codex's");
  project.run(APPLY);
  expect(project.read(`${LINK}/SKILL.md`)).toContain("Claude's");
  expect(project.read(`${REAL}/SKILL.md`)).toContain("Codex's");
  project.edit(`${LINK}/SKILL.md`, "Claude's", "Codex's");
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
});

test("an edit and a new file in one copy are in the real folder once it is linked", () => {
  const project = install(false);
  project.edit(`${LINK}/SKILL.md`, "- one", "- one, mine");
  project.edit(`${REAL}/SKILL.md`, /^- /gm, "* ");
  project.write(`${LINK}/notes.md`, "Mine.\n");
  configure(project, true);
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
  expect(project.read(`${REAL}/SKILL.md`)).toContain("one, mine");
  expect(project.read(`${REAL}/notes.md`)).toBe("Mine.\n");
  expectSettled(project);
});

test("the commands that are advised for an edit kept in one copy link the skill", () => {
  const project = install(false);
  project.edit(`${LINK}/SKILL.md`, "- one", "- one, mine");
  project.ok(`keep --here ${LINK}/SKILL.md`);
  configure(project, true);
  expect(project.json(APPLY).codes).toEqual([]);
  expect(isLinked(project)).toBe(false);

  // As lock version 1 leaves such an edit.
  project.edit(".anamnesis/manifest.lock.json", '"here"', '"pending"');
  const { hint } = project.json(APPLY).findings.find(({ code }) => code === "skill-not-linked");
  for (const [, args] of hint.matchAll(/anamnesis (.*)/g)) project.ok(args);
  expect(isLinked(project)).toBe(true);
  expect(project.read(`${REAL}/SKILL.md`)).toContain("one, mine");
  expectSettled(project);
});

test("the real folder follows the clients", () => {
  const project = install(true);
  project.edit(`${REAL}/SKILL.md`, "- one", "- one, mine");
  configure(project, true, ["claude-code"]);
  project.ok(APPLY);
  expect(project.snapshot()[`${LINK}/SKILL.md`]).toContain("one, mine");
  expectSettled(project);

  project.ok(`restore ${LINK}/SKILL.md`);
  project.remove(".agents");
  configure(project, true);
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
  expectSettled(project);
  project.ok("remove team");
  expect([".claude", ".agents"].filter((path) => project.exists(path))).toEqual([]);
  project.ok("undo");
  expect(isLinked(project)).toBe(true);
});

test("a link that is deleted, or aimed elsewhere, is restored or kept", () => {
  const project = install(true);
  fs.unlinkSync(project.path(LINK));
  expect(project.json("check").findings).toMatchObject([{ code: "missing", unit: LINK }]);
  project.ok(`restore ${LINK}`);
  expect(isLinked(project)).toBe(true);

  project.write("../outside/SKILL.md", "Not ours.\n");
  fs.unlinkSync(project.path(LINK));
  project.link(LINK, "../../../outside");
  expect(project.json("check").findings).toMatchObject([{ code: "edited", unit: LINK }]);
  configure(project, false);
  expectRefusal(project, APPLY, { code: "path-unsafe" });
  configure(project, true);
  project.ok(`restore ${LINK}`);
  expect(isLinked(project)).toBe(true);
  expectRefusal(project, "undo", { code: "path-unsafe" });
  expect(fs.readdirSync(project.path("../outside"))).toEqual(["SKILL.md"]);

  fs.unlinkSync(project.path(LINK));
  project.ok(`keep ${LINK}`);
  expectSettled(project);
  expect(project.exists(LINK)).toBe(false);
});

test("a folder in the place of a link is a copy", () => {
  const project = install(true);
  fs.unlinkSync(project.path(LINK));
  fs.cpSync(project.path(REAL), project.path(LINK), { recursive: true });
  project.ok("check");
  project.edit(`${LINK}/SKILL.md`, "- one", "- one, mine");
  expect(project.json("check").findings).toContainEqual(
    expect.objectContaining({ code: "edited", unit: `${LINK}/SKILL.md` }),
  );
  project.ok(APPLY);
  expect(project.read(`${LINK}/SKILL.md`)).toContain("one, mine");
  project.ok("restore team");
  project.ok(APPLY);
  expect(isLinked(project)).toBe(true);
});

test("a skill of the project's own is linked once it is promoted", () => {
  const project = install(true);
  project.write(".claude/skills/mine/SKILL.md", HEAD.replace("review", "mine") + RULES);
  project.ok("promote .claude/skills/mine --as mine --allow-exec-adapters");
  expect(project.snapshot()[".claude/skills/mine"]).toBe("-> ../../.agents/skills/mine");
  expectSettled(project);
});

test("undo leaves a copy that has gained a file", () => {
  const project = install(true);
  project.write(`${REAL}/early.md`, "Mine.\n");
  configure(project, false);
  project.ok(APPLY);
  expect(project.snapshot()[`${LINK}/early.md`]).toBe("Mine.\n");
  expectSettled(project);
  project.write(`${LINK}/notes.md`, "Mine.\n");
  expectRefusal(project, "undo", { code: "undo-conflict" }, 1);
});

test("where git checks links out as text, they stay text and doctor says so", () => {
  const project = install(true);
  checkOutAsText(project);
  expectSettled(project);
  project.remove(LINK);
  project.ok(`restore ${LINK}`, WITHOUT_GIT);
  expect(project.git("status", "--porcelain")).toBe("");
  publish(project, RULES.replace("five", "cinq"), 2);
  project.ok(APPLY);
  expect(project.snapshot()[LINK]).toBe(TARGET);
  project.commit();
  project.ok("check --staged");

  expect(project.json("doctor").findings).toMatchObject([
    { code: "link-stub", file: LINK, message: expect.stringContaining("Claude Code cannot see") },
  ]);
  configure(project, false);
  project.ok(APPLY);
  expect(project.json("doctor").codes).toEqual([]);
  project.ok("undo");
  project.git("checkout", "--", "Agentfile");
  expect(project.git("status", "--porcelain")).toBe("");

  project.git("config", "core.symlinks", "true");
  project.remove(LINK);
  project.git("checkout", "--", LINK);
  expect(project.json("doctor").codes).toEqual([]);
});

test("no link is made where links do not work, or where teammates would lack the folder", () => {
  const withoutLinks = prepare(true);
  withoutLinks.git("config", "core.symlinks", "false");
  const ignoring = prepare(true);
  ignoring.write(".gitignore", ".agents/\n");
  for (const project of [withoutLinks, ignoring]) {
    project.ok(APPLY);
    expect(project.snapshot()).toHaveProperty([`${LINK}/SKILL.md`]);
    expectSettled(project);
  }
});

test.each([
  [".claude/skills", "../.agents/skills"],
  [LINK, TARGET],
])("the project's own link at %s stays, with the option on or off", (link, target) => {
  const project = prepare(true);
  project.link(link, target);
  for (const isOn of [true, false, true]) {
    configure(project, isOn);
    project.ok(APPLY);
    expect(project.snapshot()[link]).toBe(`-> ${target}`);
  }
  checkOutAsText(project, link);
  expectSettled(project);
  expect(project.json("doctor").codes).toEqual(["link-stub"]);
});

test.each([true, false])("a run that is killed while it switches to %s is taken back", (isOn) => {
  const project = install(!isOn, { git: false });
  configure(project, isOn);
  const before = project.snapshot();
  project.run(APPLY, withFault(`count:${project.path("../steps")}`));
  project.ok("undo");
  // `npm run test:faults` tries every step.
  const isSweep = process.env.npm_lifecycle_event === "test:faults";
  const places = isSweep
    ? JSON.parse(project.read("../steps")).keys()
    : [isOn ? "review" : "run.sh", "manifest.lock.json"];
  for (const place of places) {
    project.run(APPLY, withFault(`kill:${place}`));
    expect(project.json("restore nothing").codes).not.toContain("recovery-incomplete");
    // The last steps come after the run is complete.
    if (isSweep && isLinked(project) === isOn) project.ok("undo");
    expect(project.snapshot(), `${place}`).toEqual(before);
  }
});
