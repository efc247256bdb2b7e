import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { lines, region, RULES, Sandbox, withCapabilities } from "../support/sandbox.js";

// One answer in the session that stands for several units: copies, a fragment's code, and all that remain.

const UPDATE = "update --apply";
const TALL = { columns: 120, rows: 100 };
const OWN = ".anamnesis/fragments";

async function write(terminal) {
  await terminal.type("a", "y write");
  await terminal.type("y");
  return terminal.ended();
}

describe("copies", () => {
  const SKILL = `---\nname: deploy\ndescription: Deploys\n---\n\n${lines("1. Build.", "", "2. Test.", "", "3. Ship.")}`;
  const [CODEX, CLAUDE] = [".agents", ".claude"].map((folder) => `${folder}/skills/deploy/SKILL.md`);
  const SOURCE = `${OWN}/team/deploy/SKILL.md`;
  const withSkill = (sources = {}) =>
    withCapabilities([{ type: "skill", name: "deploy", source: "deploy" }], { "deploy/SKILL.md": SKILL, ...sources });

  function expectInBoth(project, text) {
    expect([project.read(CODEX), project.read(CLAUDE)]).toEqual([text, text]);
    expect(project.json("check").findings).toEqual([]);
  }

  test.each([
    ["o", "Build mine."],
    ["t", "Build theirs."],
  ])("share one conflict with the library, which %s settles for all", async (key, line) => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build mine.");
    project.edit(SOURCE, "Build.", "Build theirs.");
    const terminal = await project.open(`${UPDATE} --trust`, /1 change, 1 to decide[^]*also in \.\w+/, TALL);
    await terminal.type(key, "ready");
    expect(await write(terminal)).toBe(0);
    expectInBoth(project, SKILL.replace("Build.", line));
  });

  test("that clash are named by their paths, and neither as the library", async () => {
    const project = withSkill();
    project.edit(CODEX, "Build.", `Build ${CODEX}.`);
    project.edit(CLAUDE, "Build.", `Build ${CLAUDE}.`);
    const terminal = await project.open(UPDATE, /1 change, 1 to decide[^]*q quit/, { rows: 40 });
    expect(terminal.text).not.toContain("library");
    const [, rival] = /─ t (\S+SKILL\.md)/.exec(terminal.text);
    await terminal.type("t", "ready");
    expect(await write(terminal)).toBe(0);
    expectInBoth(project, SKILL.replace("Build.", `Build ${rival}.`));
  });

  test.each([
    ["o", "Mine.\n"],
    ["t", undefined],
  ])("of which one is edited and one deleted end alike after %s", async (key, text) => {
    const project = withSkill({ "deploy/notes.md": "Notes.\n" });
    const notes = [CODEX, CLAUDE].map((file) => file.replace("SKILL", "notes"));
    project.write(notes[0], "Mine.\n");
    project.remove(notes[1]);
    const terminal = await project.open(UPDATE, "1 change, 1 to decide");
    await terminal.type(key, "ready");
    expect(await write(terminal)).toBe(0);
    expect(notes.map((file) => (project.exists(file) ? project.read(file) : undefined))).toEqual([text, text]);
    expect(project.json("check").findings).toEqual([]);
  });

  test.each(["o", "t"])("of a binary file that clash all take the bytes that %s picks", async (key) => {
    const project = withSkill({ "deploy/logo.png": Buffer.from([0, 0xff, 0]) });
    const logos = [CODEX, CLAUDE].map((file) => file.replace("SKILL.md", "logo.png"));
    for (const [at, file] of logos.entries()) project.write(file, Buffer.from([0, 0xff, at + 1]));
    const terminal = await project.open(UPDATE, /1 change, 1 to decide[^]*q quit/, TALL);
    const [, picked] = new RegExp(`─ ${key} (\\S+logo\\.png)`).exec(terminal.text);
    await terminal.type(key, "ready");
    expect(await write(terminal)).toBe(0);
    const bytes = Buffer.from([0, 0xff, logos.indexOf(picked) + 1]);
    expect(logos.map((file) => fs.readFileSync(project.path(file)))).toEqual([bytes, bytes]);
    expect(project.json("check").findings).toEqual([]);
  });

  test("all take what the editor makes of a clean update", async () => {
    const project = withSkill();
    project.edit(SOURCE, "Ship.", "Ship it.");
    project.write("../editor.cjs", 'const fs = require("fs"); fs.appendFileSync(process.argv[2], "\\n4. Rest.\\n");');
    const env = { VISUAL: `'${process.execPath}' ../editor.cjs` };
    const terminal = await project.open(`${UPDATE} --trust`, "1 change,", { env });
    await terminal.type("e", "from the editor");
    expect(await write(terminal)).toBe(0);
    expectInBoth(project, `${SKILL.replace("Ship.", "Ship it.")}\n4. Rest.\n`);
  });

  test("all stay as they are after a skip", async () => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build mine.");
    const before = project.snapshot();
    const terminal = await project.open(UPDATE, "1 change,");
    await terminal.type("s", "skipped");
    await write(terminal);
    expect(project.snapshot()).toEqual(before);
  });
});

const script = (id) => `.anamnesis/hooks/${id}/go.sh`;

/** A fragment with a region and a hook. */
function addHooked(project, id, word, text = RULES) {
  const capabilities = [
    { type: "project_memory", source: "text.md", region: id },
    { type: "executable_hook", event: "SessionStart", source: "go.sh" },
  ];
  project.fragment(id, text, { capabilities, files: { "go.sh": `#!/bin/sh\necho ${word}\n` } });
}

function withHooks(...ids) {
  const project = new Sandbox();
  for (const id of ids) addHooked(project, id, `from-${id}`);
  project.agentfile(ids);
  return project;
}

describe("consent", () => {
  test("is asked once for a fragment, and a no holds until the code changes", async () => {
    const project = withHooks("team");
    let terminal = await project.open(UPDATE, /1 to decide[^]*team can run code[^]*q quit/, TALL);
    expect(terminal.text).toContain(`• ${script("team")}`);
    expect(terminal.text).toContain("• .codex/hooks.json#");
    await terminal.type("n", "ready");
    await write(terminal);
    expect(project.exists(script("team"))).toBe(false);

    terminal = await project.open(UPDATE, /ready[^]*team +declined/);
    await write(terminal);
    expect(project.exists(script("team"))).toBe(false);

    addHooked(project, "team", "changed");
    await project.open(UPDATE, /1 to decide[^]*team can run code/);
  });

  test("can be given to a declined fragment, for all of its files", async () => {
    const project = withHooks("team");
    let terminal = await project.open(UPDATE, "n decline");
    await terminal.type("n", "ready");
    await write(terminal);
    terminal = await project.open(UPDATE, "q quit");
    await terminal.type("j".repeat(6), "declined this before");
    await terminal.type("Gy", "allowed");
    expect(await write(terminal)).toBe(0);
    expect(project.read(script("team"))).toContain("from-team");
    expect(project.json("check").findings).toEqual([]);
  });

  test("that is left for later is asked for again", async () => {
    const project = withHooks("team");
    const terminal = await project.open(UPDATE, "s later");
    await terminal.type("s", "ready");
    await write(terminal);
    expect((await project.open(UPDATE, "q quit")).text).toContain("1 to decide");
  });

  test("is asked for again when the code changes during the session", async () => {
    const project = withHooks("team");
    const terminal = await project.open(UPDATE, "n decline");
    await terminal.type("Gy", "ready");
    addHooked(project, "team", "changed");
    await terminal.shows("changed on disk");
    expect(terminal.text).toContain("1 to decide");
  });

  test("for all that remain needs their end on screen too", async () => {
    const project = withHooks("one", "two");
    const terminal = await project.open(UPDATE, "r all that remain");
    await terminal.type("ry", /• one[^]*• two[^]*Read to the end first/);
    await terminal.type("Gy", "ready");
    expect(await write(terminal)).toBe(0);
    expect(["one", "two"].map((id) => project.exists(script(id)))).toEqual([true, true]);
  });

  test("comes after the conflicts, and settling all of those gives none", async () => {
    const project = withHooks("one", "two");
    project.ok(`${UPDATE} --trust`);
    project.edit(script("two"), "from-two", "mine");
    project.edit("AGENTS.md", "- two", "- two, mine");
    addHooked(project, "one", "newer", RULES.replace("- two", "- two, theirs"));
    addHooked(project, "two", "newer");
    const terminal = await project.open(UPDATE, /4 to decide[^]*>\? \S+ +conflict/);
    await terminal.type("rt", /2 to decide[^]*one can run code/);
    await write(terminal);
    expect(project.read("AGENTS.md")).toContain("- two, theirs");
    expect(project.read(script("one"))).toContain("from-one");
    expect(project.read(script("two"))).toContain("mine");
  });
});

describe("one answer for many", () => {
  const changed = (side) => RULES.replace("- one", `- one, ${side}`).replace("- five", `- five, ${side}`);

  /** `a` and `b` conflict in two hunks each. `c` was there before its fragment, so it has no base. */
  function withConflicts() {
    const project = new Sandbox();
    for (const id of ["a", "b"]) project.fragment(id, RULES);
    project.agentfile(["a", "b"]);
    project.ok(UPDATE);
    const edited = project.read("AGENTS.md").replaceAll(RULES, changed("mine"));
    project.write("AGENTS.md", `${edited}\n${region("c", "All my own.\n")}`);
    for (const id of ["a", "b", "c"]) project.fragment(id, changed("theirs"));
    project.agentfile(["a", "b", "c"]);
    return project;
  }

  test("f answers one fragment, r keeps earlier picks, and u takes the whole step back", async () => {
    const project = withConflicts();
    const terminal = await project.open(UPDATE, /3 to decide[^]*f all of this fragment[^]*r all that remain/);
    await terminal.type("ft", "2 to decide");
    await terminal.type("u", "3 to decide");
    await terminal.type("ort", "1 to decide");
    await terminal.type("u", /3 to decide[^]*hunk 2 of 2/);
    await terminal.type("rt", /1 to decide[^]*never recorded/);
    await terminal.type("o", "ready");
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md").match(/mine|theirs|my own/g)).toEqual([
      "mine",
      "theirs",
      "theirs",
      "theirs",
      "my own",
    ]);
  });

  test("says plainly what t does where there is no base", async () => {
    const terminal = await withConflicts().open(UPDATE, "q quit");
    await terminal.type("ro", "1 to decide");
    await terminal.type("r", "Your next answer");
    expect(terminal.text).toMatch(/wholly your own[^]*• AGENTS.md#c[^]*t replace your text/);
    await terminal.type("\u001b", "? help");
    await terminal.type("?", /1 to decide[^]*all of this fragment[^]*all that remain/);
  });
});
