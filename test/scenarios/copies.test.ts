import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLY, expectRefusal, lines, SIX_TOOLS, withCapabilities } from "../support/sandbox.js";

const STEPS = lines("1. Build.", "", "2. Test.", "", "3. Ship.");
const prompt = (body = STEPS) => `---\nname: deploy\ndescription: Deploys\n---\n\n${body}`;
const CLAUDE = ".claude/skills/deploy/SKILL.md";
const CODEX = ".agents/skills/deploy/SKILL.md";
const SOURCE = ".anamnesis/fragments/team/deploy/SKILL.md";

function withSkill(options = {}) {
  const sources = { "deploy/SKILL.md": prompt(), "deploy/notes.md": "Notes.\n" };
  const project = withCapabilities([{ type: "skill", name: "deploy", source: "deploy" }], sources, options);
  project.commit();
  return project;
}

function expectInBoth(project, text) {
  expect(project.read(CLAUDE)).toBe(text);
  expect(project.read(CODEX)).toBe(text);
  expect(project.json("check").findings).toEqual([]);
}

describe.each(["keep", "update --apply"])("`%s`", (carry) => {
  test("carries an edit, a second edit, and the taking back of one, with no consent", () => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build twice.");
    project.ok(carry);
    expectInBoth(project, prompt().replace("Build.", "Build twice."));
    project.edit(CODEX, "twice", "thrice");
    project.edit(CODEX, "Ship.", "Ship it.");
    project.ok(carry);
    expectInBoth(project, prompt().replace("Build.", "Build thrice.").replace("Ship.", "Ship it."));
    project.write(CLAUDE, prompt());
    project.ok(carry);
    expectInBoth(project, prompt());
  });

  test("merges copies that were edited in different places", () => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build A.");
    project.edit(CODEX, "Ship.", "Ship B.");
    project.ok(carry);
    expectInBoth(project, prompt().replace("Build.", "Build A.").replace("Ship.", "Ship B."));
  });

  test("carries a new file, an edit to it, and its deletion", () => {
    const project = withSkill({ files: { ".gitignore": ".env\n" } });
    const [mine, other] = [CLAUDE, CODEX].map((file) => file.replace("SKILL.md", "bin/go.sh"));
    project.write(mine, "#!/bin/sh\n");
    fs.chmodSync(project.path(mine), 0o755);
    project.write(CLAUDE.replace("SKILL.md", "logo.png"), Buffer.from([0x89, 0, 0xff]));
    project.write(CLAUDE.replace("SKILL.md", ".env"), "TOKEN=1\n");
    expect(project.json("check")).toMatchObject({ status: 0, codes: ["copies-differ", "copies-differ"] });
    project.ok(carry);
    expect(project.read(other)).toBe("#!/bin/sh\n");
    expect(fs.statSync(project.path(other)).mode & 0o100).not.toBe(0);
    expect(fs.readFileSync(project.path(CODEX.replace("SKILL.md", "logo.png")))).toEqual(Buffer.from([0x89, 0, 0xff]));
    expect(project.exists(CODEX.replace("SKILL.md", ".env"))).toBe(false);
    expect(project.json("check").findings).toEqual([]);

    project.write(other, "#!/bin/sh\ngo\n");
    project.ok(carry);
    expect(project.read(mine)).toBe("#!/bin/sh\ngo\n");

    project.remove(mine);
    project.ok(carry);
    expect(project.exists(other)).toBe(false);
    expect(project.read(".anamnesis/manifest.lock.json")).not.toContain("go.sh");
    expect(project.json("check").findings).toEqual([]);
  });

  test("carries the deletion of one of the skill's own files", () => {
    const project = withSkill();
    project.remove(CLAUDE.replace("SKILL.md", "notes.md"));
    project.ok(carry);
    project.ok(APPLY);
    for (const file of [CLAUDE, CODEX]) expect(project.exists(file.replace("SKILL.md", "notes.md"))).toBe(false);
    expect(project.json("check").findings).toEqual([]);
  });

  test("stops at copies that were edited in the same place, and says so once", () => {
    const project = withSkill();
    project.edit(CLAUDE, "Test.", "Test A.");
    project.edit(CODEX, "Test.", "Test B.");
    expect(expectRefusal(project, carry, { code: "conflict" }, 1).codes).toEqual(["conflict"]);
  });
});

describe("an edit and the library's change", () => {
  test("both reach every copy", () => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build mine.");
    project.edit(SOURCE, "Ship.", "Ship new.");
    project.ok(APPLY);
    expectInBoth(project, prompt().replace("Build.", "Build mine.").replace("Ship.", "Ship new."));
  });

  test("are one conflict, and markers go into one copy", () => {
    const project = withSkill();
    project.edit(CODEX, "Test.", "Test mine.");
    project.edit(SOURCE, "Test.", "Test new.");
    expect(project.json(APPLY)).toMatchObject({ status: 1, codes: ["conflict"] });
    project.run(`${APPLY} --on-conflict markers`);
    const marked = [CLAUDE, CODEX].filter((file) => project.read(file).includes("<<<<<<<"));
    expect(marked).toHaveLength(1);
    project.edit(marked[0], /<<<<<<<[^]*>>>>>>>.*\n/, "2. Test both.\n");
    project.ok(["keep", marked[0]]);
    expectInBoth(project, prompt().replace("Test.", "Test both."));
  });

  test("wait for consent apart: the edit is carried while the change is withheld", () => {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build mine.");
    project.edit(SOURCE, "Ship.", "Ship new.");
    project.run("update --apply");
    expect(project.read(CODEX)).toBe(prompt().replace("Build.", "Build mine."));
  });
});

test("clashing copies are resolved by hand in one of them", () => {
  const project = withSkill();
  project.edit(CLAUDE, "Test.", "Test A.");
  project.edit(CODEX, "Test.", "Test B.");
  project.run("update team --apply --on-conflict markers");
  const [marked] = [CLAUDE, CODEX].filter((file) => project.read(file).includes("<<<<<<<"));
  expect(project.read(marked)).toMatch(/Test A[^]*Test B|Test B[^]*Test A/);
  project.edit(marked, /<<<<<<<[^]*>>>>>>>.*\n/, "2. Test AB.\n");
  project.ok("keep");
  expectInBoth(project, prompt().replace("Test.", "Test AB."));
});

describe("keep --here", () => {
  function withOwnEdit() {
    const project = withSkill();
    project.edit(CLAUDE, "Build.", "Build for Claude.");
    project.ok(["keep", "--here", CLAUDE]);
    return project;
  }

  test("keeps an edit in its copy, which still takes the others' edits and the library's", () => {
    const project = withOwnEdit();
    project.edit(CODEX, "Test.", "Test all.");
    project.ok("keep");
    project.edit(SOURCE, "Ship.", "Ship new.");
    project.ok(APPLY);
    const shared = prompt().replace("Test.", "Test all.").replace("Ship.", "Ship new.");
    expect(project.read(CODEX)).toBe(shared);
    expect(project.read(CLAUDE)).toBe(shared.replace("Build.", "Build for Claude."));
    expect(project.json("check").findings).toEqual([]);
  });

  test("is what check advises for a further edit there, and is ended by naming the copy", () => {
    const project = withOwnEdit();
    project.edit(CLAUDE, "Ship.", "Ship more.");
    expect(project.json("check").findings).toMatchObject([{ hint: expect.stringContaining("keep --here") }]);
    project.ok("keep");
    expect(project.read(CODEX)).toBe(prompt());
    project.ok(["keep", CLAUDE]);
    expectInBoth(project, prompt().replace("Build.", "Build for Claude.").replace("Ship.", "Ship more."));
  });

  test("keeps a new file in its copy", () => {
    const project = withSkill();
    const file = CLAUDE.replace("SKILL.md", "claude.md");
    project.write(file, "Mine.\n");
    project.ok(["keep", "--here", file]);
    project.ok(APPLY);
    expect(project.read(file)).toBe("Mine.\n");
    expect(project.exists(CODEX.replace("SKILL.md", "claude.md"))).toBe(false);
    expect(project.json("check").findings).toEqual([]);
  });
});

test("restore discards a shared edit everywhere, and brings a deleted copy back with it", () => {
  const project = withSkill();
  project.edit(CLAUDE, "Build.", "Build mine.");
  project.ok("keep");
  project.remove(CODEX);
  project.ok(["restore", CODEX]);
  expectInBoth(project, prompt().replace("Build.", "Build mine."));
  project.ok(["restore", CODEX]);
  expectInBoth(project, prompt());
});

test("restore discards an edit that was made in each copy alike, and leaves a different one", () => {
  const project = withSkill();
  for (const file of [CLAUDE, CODEX]) project.edit(file, "Build.", "Build mine.");
  project.ok(["restore", CLAUDE]);
  expectInBoth(project, prompt());
  project.edit(CLAUDE, "Build.", "Build mine.");
  project.edit(CODEX, "Ship.", "Ship mine.");
  project.ok(["restore", CLAUDE]);
  expect(project.read(CODEX)).toContain("Ship mine.");
});

test.each(["restore team", "remove team"])("`%s` leaves a new file that was never kept", (run) => {
  const project = withSkill();
  const mine = CLAUDE.replace("SKILL.md", "mine.md");
  project.write(mine, "Mine.\n");
  project.ok(run);
  expect(project.read(mine)).toBe("Mine.\n");
});

test("a client that joins later gets the edits and the added files", () => {
  const project = withSkill({ tools: ["claude-code"] });
  project.edit(CLAUDE, "Build.", "Build mine.");
  project.write(CLAUDE.replace("SKILL.md", "mine.md"), "Mine.\n");
  project.ok("keep");
  project.agentfile(["team"], { tools: ["claude-code", "codex"] });
  project.ok(APPLY);
  expectInBoth(project, prompt().replace("Build.", "Build mine."));
  expect(project.read(CODEX.replace("SKILL.md", "mine.md"))).toBe("Mine.\n");
});

test("status, diff, keep and log show one change for all copies", () => {
  const project = withSkill();
  project.edit(CLAUDE, "Build.", "Build mine.");
  expect(project.ok("keep")).toContain(`keep  ${CLAUDE}  also in .agents\n`);
  project.commit("Edit");
  expect(project.ok("status").match(/kept/g)).toHaveLength(1);
  expect(project.ok("diff").match(/Build mine/g)).toHaveLength(1);
  expect(project.ok("log --since HEAD~ -p").match(/Build mine/g)).toHaveLength(1);
  expect(project.json("diff").diffs).toHaveLength(2);
});

describe("across forms", () => {
  const BODY = lines("Run $ARGUMENTS.", "", "Then $0.", "", "Last.");
  const withAll = (capability, text, tools = SIX_TOOLS) =>
    withCapabilities([{ source: "s.md", ...capability }], { "s.md": text }, { tools });
  const filesOf = (project) =>
    project
      .json("status")
      .units.map(({ unit }) => unit)
      .filter((unit) => !unit.includes("#") && !unit.endsWith(".yaml"));

  /** Each copy in turn is edited, and must leave all of them as the same edit to the source would. */
  function expectAsIfRendered(make, edits, skipped = /^$/) {
    const wanted = make();
    for (const [from, to] of edits) wanted.edit(".anamnesis/fragments/team/s.md", from, to);
    wanted.ok(APPLY);
    const files = filesOf(wanted);
    expect(files.length).toBeGreaterThan(2);
    const project = make();
    for (const edited of files.filter((file) => !skipped.test(file))) {
      for (const [from, to] of edits) project.edit(edited, from, to);
      project.ok("keep");
      for (const file of files) expect(project.read(file), `${file}, from ${edited}`).toBe(wanted.read(file));
      expect(project.json("check").findings).toEqual([]);
      project.ok("restore team");
    }
  }

  const EDITS = [
    ["Last.", "Very last."],
    ["Deploys", "Ships it"],
  ];

  test("a command", () => {
    expectAsIfRendered(
      () => withAll({ type: "slash_command", name: "go" }, `---\ndescription: Deploys\n---\n\n${BODY}`),
      EDITS,
    );
  });

  test("a subagent", () => {
    expectAsIfRendered(
      () => withAll({ type: "subagent", name: "deploy" }, prompt(BODY).replace("\n---", "\ntools: Read\n---")),
      EDITS,
    );
  });

  test("a rule, of which Copilot has only a pointer", () => {
    expectAsIfRendered(() => withAll({ type: "rule", name: "ts", globs: ["*.ts"] }, BODY), [EDITS[0]], /\.github/);
  });

  test("a rule's globs, and arguments in each client's own spelling", () => {
    const rule = withAll({ type: "rule", name: "ts", globs: ["*.ts"] }, BODY);
    rule.edit(".cursor/rules/ts.mdc", "**/*.ts", "**/*.ts, src/**/*.js");
    rule.ok("keep");
    expect(rule.read(".claude/rules/ts.md")).toMatch(/paths:[^]*\*\.ts[^]*src\/\*\*\/\*\.js/);
    expect(rule.read(".github/instructions/ts.instructions.md")).toContain("**/*.ts,src/**/*.js");
    expect(rule.json("check").findings).toEqual([]);

    const go = withAll({ type: "slash_command", name: "go" }, BODY);
    go.edit(".opencode/commands/go.md", "Last.", "Last $2, of $ARGUMENTS.");
    go.ok("keep");
    expect(go.read(".claude/commands/go.md")).toContain("Last $1, of $ARGUMENTS.");
    expect(go.read(".gemini/commands/go.toml")).toContain("Last $1, of {{args}}.");
  });

  test("a key that one client has stays in its copy, and a tool list reaches the others", () => {
    const project = withAll({ type: "subagent", name: "deploy" }, prompt());
    project.edit(".claude/agents/deploy.md", "Deploys\n", "Deploys\nmodel: opus\ntools: Read\n");
    project.ok("keep");
    project.edit(".codex/agents/deploy.toml", "Deploys", "Ships");
    project.ok("keep");
    expect(project.read(".claude/agents/deploy.md")).toContain("description: Ships\nmodel: opus\ntools: Read\n");
    expect(project.read(".gemini/agents/deploy.md")).toMatch(/^(?![^]*model)[^]*read_file/);
    expect(project.json("check").findings).toEqual([]);
  });

  describe("a server", () => {
    const withServer = () =>
      withCapabilities([{ type: "mcp_server", name: "db", command: "db", args: ["--ro"] }], {}, { tools: SIX_TOOLS });

    test("is carried only with consent, and the warning's command gives it", () => {
      const project = withServer();
      project.edit(".mcp.json", '"--ro"', '"--rw", "--port=1"');
      const { findings } = project.json("keep");
      expect(project.read(".codex/config.toml")).not.toContain("--rw");
      expect(findings).toMatchObject([
        { code: "copies-differ", hint: expect.stringContaining("keep .mcp.json#mcpServers/db --trust") },
      ]);
      project.ok("keep .mcp.json#mcpServers/db --trust");
      expect(project.read(".codex/config.toml")).toMatch(/args = \[ ?"--rw", "--port=1" ?\]/);
      expect(JSON.parse(project.read("opencode.json")).mcp.db.command).toEqual(["db", "--rw", "--port=1"]);
      expect(project.json("check").findings).toEqual([]);
    });

    test("that clashes is a conflict, and nothing is written for it without consent", () => {
      const project = withServer();
      project.edit(".mcp.json", '"--ro"', '"--a"');
      project.edit(".cursor/mcp.json", '"--ro"', '"--b"');
      expect(project.json("update --apply")).toMatchObject({ status: 1, codes: ["conflict"] });
      expect(project.read(".codex/config.toml")).toContain("--ro");
    });

    test("keeps a client's own key, and a secret, in their copy", () => {
      const project = withServer();
      project.edit(".mcp.json", '"command"', '"timeout": 5, "command"');
      expect(project.json("keep").findings).toEqual([]);
      project.edit(".cursor/mcp.json", '"--ro"', `"--token=ghp_${"a1".repeat(12)}"`);
      expect(project.json("keep --trust").codes).toEqual(["copies-differ"]);
      expect(project.read(".mcp.json")).not.toContain("ghp_");
    });
  });
});
