import { describe, expect, test } from "vitest";
import { conflicted, expectRefusal, installed, lines, region, RULES, Sandbox } from "../support/sandbox.js";

const UNIT = "AGENTS.md#rules";
const notes = (...regions) => ["# Team notes\n", ...regions].join("\n");

test("an edit survives a fragment update, and undo puts everything back", () => {
  const project = new Sandbox({ "AGENTS.md": "# Team notes\n", "marker.txt": "" });
  project.publish("rules", RULES, { detect: { file_exists: "marker.txt" } });
  project.ok("init --library ../library --trust");
  project.edit("AGENTS.md", "- one", "- one, and mine\n- an added line");
  project.publish("rules", RULES.replace("- five", "- five, updated"), { version: 2 });
  const before = project.snapshot();

  expect(project.json("update --apply --library ../library")).toMatchObject({
    status: 0,
    actions: { [UNIT]: "merge" },
  });
  const merged = RULES.replace("- one", "- one, and mine\n- an added line").replace("- five", "- five, updated");
  expect(project.read("AGENTS.md")).toContain(region("rules", merged, "rules@2"));
  expect(project.read("Agentfile")).toContain("id: rules\n    version: 2");
  expect(project.json("check")).toMatchObject({ status: 0, findings: [] });

  project.ok("undo");
  expect(project.snapshot()).toEqual(before);
});

test("applying twice changes no byte and makes no backup", () => {
  const project = installed();
  const before = project.snapshot({ all: true });
  expect(project.json("update --apply")).toMatchObject({ status: 0, changes: [] });
  expect(project.snapshot({ all: true })).toEqual(before);
});

test("adding a tool leaves an edit in place", () => {
  const project = installed();
  project.edit("AGENTS.md", "- two", "- two, mine");
  const edited = project.read("AGENTS.md");
  project.edit("Agentfile", "- codex", "- codex\n  - claude-code");
  project.ok("update --apply");
  expect(project.read("AGENTS.md")).toBe(edited);
  expect(project.read("CLAUDE.md")).toMatch(/^@AGENTS\.md$/m);
});

test("a dry run prints the diff and writes nothing", () => {
  const project = installed();
  project.fragment("rules", RULES.replace("- five", "- six"), { version: 2 });
  const before = project.snapshot({ all: true });
  expect(project.ok("update")).toContain("-- five\n+- six\n");
  expect(project.json("update --apply --dry-run")).toMatchObject({
    actions: { [UNIT]: "update" },
    codes: ["update-available"],
  });
  expect(project.snapshot({ all: true })).toEqual(before);
});

describe("what update does with a unit", () => {
  test("an edit is recorded as kept, and that is said once", () => {
    const project = installed();
    project.edit("AGENTS.md", "- two", "- two, mine");
    expect(project.json("update --apply")).toMatchObject({ status: 0, actions: { [UNIT]: "keep" }, codes: ["kept"] });
    expect(project.json("update --apply").codes).toEqual([]);
    expect(project.json("check").status).toBe(0);
  });

  test("an edit that the library then makes too is no longer an edit", () => {
    const project = installed();
    project.edit("AGENTS.md", "- two", "- 2");
    project.ok("keep");
    project.fragment("rules", RULES.replace("- two", "- 2"));
    expect(project.json("update --apply").changes).toEqual([]);
    expect(project.json("check --strict").findings).toEqual([]);
  });

  test("an unedited unit goes with its fragment, and so does a file that held nothing else", () => {
    const project = installed({}, { tools: ["claude-code"] });
    project.agentfile([]);
    expect(project.json("update --apply").actions).toEqual({
      [UNIT]: "remove",
      "CLAUDE.md#anamnesis-claude-code-entrypoint": "remove",
    });
    expect(project.read("AGENTS.md")).toBe("# Team notes\n");
    expect(project.exists("CLAUDE.md")).toBe(false);
    expect(project.exists(".anamnesis/base")).toBe(false);
  });

  test("an empty file that was there first stays", () => {
    const project = installed({ "AGENTS.md": "" });
    project.ok("remove rules");
    expect(project.read("AGENTS.md")).toBe("");
  });

  test("an edited unit is released as the user's own text", () => {
    const project = installed();
    project.edit("AGENTS.md", "- two", "- two, mine");
    expect(project.json("remove rules")).toMatchObject({
      status: 0,
      actions: { [UNIT]: "release" },
      codes: ["released"],
    });
    expect(project.read("AGENTS.md")).toBe(notes(RULES.replace("- two", "- two, mine")));
    expect(project.lock().units).toEqual({});
  });

  test("a deleted unit comes back, unless the deletion was kept", () => {
    const project = installed();
    project.write("AGENTS.md", notes());
    expect(project.json("update --apply").actions).toEqual({ [UNIT]: "restore" });
    expect(project.read("AGENTS.md")).toBe(notes(region("rules", RULES)));

    project.write("AGENTS.md", notes());
    project.ok("keep rules");
    project.fragment("rules", "New text\n", { version: 2 });
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(notes());
    project.ok("restore rules");
    expect(project.read("AGENTS.md")).toBe(notes(region("rules", "New text\n", "rules@2")));
  });

  test("a region that nothing writes is left alone with a warning", () => {
    const project = installed({ "AGENTS.md": region("foreign", "Theirs\n") });
    expect(project.json("update --apply").findings).toMatchObject([
      { code: "unknown-region", severity: "warning", line: 1 },
    ]);
    expect(project.json("check").status).toBe(0);
    expect(project.json("check --strict")).toMatchObject({ status: 1, codes: ["unknown-region"] });
  });

  test("a new version with the same text moves only the marker", () => {
    const project = installed();
    project.fragment("rules", RULES, { version: 2 });
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(notes(region("rules", RULES, "rules@2")));
  });

  test("a line that a clean merge doubles is pointed out", () => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- be brief\n- one");
    project.fragment("rules", `${RULES}- be brief\n`);
    expect(project.json("update --apply")).toMatchObject({ status: 0, codes: ["merge-doubled-line"] });
  });

  test("two edits that would add up to an open code fence are a conflict", () => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "````\n- one");
    project.edit("AGENTS.md", "- five", "- five\n````");
    project.fragment("rules", RULES.replace("- three", "`````\n- three\n`````"));
    expectRefusal(project, "update --apply", { code: "conflict", unit: UNIT }, 1);
  });
});

describe("a conflict", () => {
  test("exits 1 and holds its whole fragment back, while others go ahead", () => {
    const project = new Sandbox();
    const capabilities = [
      { type: "project_memory", source: "text.md", region: "rules" },
      { type: "ontology", source: "map.yaml" },
    ];
    project.fragment("rules", RULES, { capabilities, files: { "map.yaml": "a: 1\n" } });
    project.fragment("other", "Old\n");
    project.agentfile(["rules", "other"]);
    project.ok("update --apply");
    const { units } = project.lock();
    project.edit("AGENTS.md", "- two", "- mine");
    project.fragment("rules", RULES.replace("- two", "- theirs"), {
      version: 2,
      capabilities,
      files: { "map.yaml": "a: 2\n" },
    });
    project.fragment("other", "New\n", { version: 2 });

    const report = project.json("update --apply");
    expect(report).toMatchObject({ status: 1, ok: false, findings: [{ code: "conflict", unit: UNIT, line: 1 }] });
    expect(report.changes).toContainEqual({
      unit: ".anamnesis/ontology/rules.yaml",
      action: "update",
      fragment: "rules",
      held: true,
    });
    expect(project.read("AGENTS.md")).toBe(
      `${region("rules", RULES.replace("- two", "- mine"))}\n${region("other", "New\n", "other@2")}`,
    );
    expect(project.read(".anamnesis/ontology/rules.yaml")).toBe("a: 1\n");
    expect(project.read(".anamnesis/base/AGENTS.md.base")).toContain(region("rules", RULES));
    expect(project.read("Agentfile")).toContain("id: rules\n    version: 1\n  - id: other\n    version: 2");
    expect(project.lock().units[UNIT]).toEqual(units[UNIT]);
  });

  test.each([
    ["ours", "- two, mine"],
    ["theirs", "- two, theirs"],
  ])("--on-conflict %s picks that side for the conflicting lines alone", (side, line) => {
    const project = conflicted();
    project.ok(`update --apply --on-conflict ${side}`);
    expect(project.read("AGENTS.md")).toBe(
      notes(region("rules", RULES.replace("- two", line).replace("- five", "- five!"), "rules@2")),
    );
    expect(project.backedUp()).toContain("- two, mine");
    expect(project.json("check").status).toBe(0);
  });

  test("--on-conflict markers leaves markers that can never be kept", () => {
    const project = conflicted();
    expect(project.json("update --apply --on-conflict markers")).toMatchObject({
      status: 1,
      codes: ["conflict-markers"],
    });
    expect(project.read("AGENTS.md")).toMatch(/^<{7} .*\n- two, mine\n\|{7} .*\n- two\n={7}\n- two, theirs\n>{7} /m);
    expect(project.lock().scopes["."].rules.version).toBe(2);
    expectRefusal(project, "keep", { code: "conflict-markers", file: "AGENTS.md", line: 8 }, 1);
    expectRefusal(project, "update --apply --on-conflict ours", { code: "conflict-markers" }, 1);

    project.edit("AGENTS.md", /<{7}[^]*>{7}.*/, "- two, both");
    project.ok("keep");
    expect(project.json("check").status).toBe(0);
  });

  test("markers written inside a code fence still count, and quoted ones do not", () => {
    const project = installed();
    const quoted = lines("```", "<<<<<<< HEAD", "=======", ">>>>>>> topic", "```");
    project.fragment("rules", `${quoted}${lines("```sh", "make", "```")}`);
    project.ok("update --apply");
    project.edit("AGENTS.md", "make", "make mine");
    project.fragment("rules", `${quoted}${lines("```sh", "make theirs", "```")}`);
    project.run("update --apply --on-conflict markers");
    expect(project.json("check").codes).toEqual(["conflict-markers"]);
  });

  test("with no base, theirs wins only for a fragment that is named", () => {
    const project = new Sandbox({ "AGENTS.md": region("rules", "Written by somebody\n", "rules@7") });
    project.fragment("rules", RULES);
    project.agentfile(["rules"]);
    expect(project.json("update --apply --on-conflict theirs")).toMatchObject({
      status: 1,
      actions: { [UNIT]: "conflict" },
    });
    expect(project.read("AGENTS.md")).toContain("Written by somebody");
    project.ok("update rules --apply --on-conflict theirs");
    expect(project.read("AGENTS.md")).toBe(region("rules", RULES));
    expect(project.backedUp()).toContain("Written by somebody");
  });

  test("its hints can be pasted as they are", () => {
    const project = conflicted();
    const [, args] = /keep your lines +anamnesis (.*)/.exec(project.run("update --apply").output);
    expect(args).toBe("update rules --on-conflict ours --apply");
    project.ok(args);
  });

  test("--format markdown says what merged and what conflicts", () => {
    const { status, stdout } = conflicted().run("update --apply --format markdown");
    expect(status).toBe(1);
    expect(stdout).toMatch(/### Conflicts\n\n- `AGENTS.md#rules`: conflict[^]*- two, mine[^]*- two, theirs/);
  });
});

describe("a locked unit", () => {
  const locked = { overrides: { regions: [{ file: "AGENTS.md", region_id: "rules", locked: true }] } };

  test("updates as usual while it is unedited", () => {
    const project = installed({}, locked);
    project.fragment("rules", "New\n");
    expect(project.json("update --apply").actions).toEqual({ [UNIT]: "update" });
  });

  test("is left alone once edited, holds nothing back, and merges after it is unlocked", () => {
    const project = installed({}, locked);
    project.edit("AGENTS.md", "- one", "- mine");
    const edited = project.read("AGENTS.md");
    expect(project.json("check --strict").status).toBe(0);
    project.fragment("rules", RULES.replace("- five", "- 5"), { version: 2 });
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(edited);
    expect(project.lock().scopes["."].rules.version).toBe(2);

    project.edit("Agentfile", "locked: true", "locked: false");
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toContain(RULES.replace("- one", "- mine").replace("- five", "- 5"));
  });

  test("stays deleted when its whole file is locked", () => {
    const project = installed({}, { overrides: { files: [{ path: "./AGENTS.md", locked: true }] } });
    project.remove("AGENTS.md");
    project.ok("update --apply");
    expect(project.exists("AGENTS.md")).toBe(false);
  });
});

describe("a lost base", () => {
  const BASE = ".anamnesis/base/AGENTS.md.base";

  test("is recovered from ours", () => {
    const project = installed();
    project.write(BASE, "<!-- /anamnesis:region -->\n");
    project.fragment("rules", "New\n");
    expect(project.json("update --apply").actions).toEqual({ [UNIT]: "update" });
    expect(project.read(BASE)).toBe(region("rules", "New\n"));
  });

  test("is recovered from a fresh render", () => {
    const project = installed();
    project.edit(BASE, "- two", "- tampered");
    project.edit("AGENTS.md", "- one", "- mine");
    expect(project.json("update --apply").actions).toEqual({ [UNIT]: "keep" });
    expect(project.read(BASE)).toBe(region("rules", RULES));
  });

  test.each([
    ["with", {}],
    ["without", { PATH: "" }],
  ])("is recovered from history %s the git executable", (_name, env) => {
    const project = installed();
    project.commit();
    project.remove(BASE);
    project.edit("AGENTS.md", "- one", "- mine");
    project.commit();
    project.fragment("rules", RULES.replace("- five", "- 5"));
    expect(project.json("update --apply", { env }).actions).toEqual({ [UNIT]: "merge" });
  });

  test("that cannot be recovered gives a conflict and loses nothing", () => {
    const project = installed();
    project.remove(BASE);
    project.edit("AGENTS.md", "- one", "- mine");
    project.fragment("rules", RULES.replace("- five", "- 5"));
    expectRefusal(project, "update --apply", { code: "conflict" }, 1);
    expectRefusal(project, "restore rules", { code: "base-lost" }, 1);
    expect(project.json("remove rules").actions).toEqual({ [UNIT]: "release" });
  });
});

describe("a unit that can run code", () => {
  const settings = { agents_md_path: ".claude/commands/ship.md" };

  test("is withheld until it is allowed, and --yes does not allow it", () => {
    const project = installed({}, { settings });
    const unit = ".claude/commands/ship.md#rules";
    expect(project.json("update --apply --yes")).toMatchObject({
      status: 0,
      actions: { [unit]: "withheld" },
      codes: ["withheld"],
    });
    expect(project.exists(".claude")).toBe(false);
    expect(project.json("check")).toMatchObject({ status: 0, codes: ["withheld"] });
    expect(project.json("check --strict")).toMatchObject({ status: 1, codes: ["withheld"] });
    expect(project.json("update --apply --allow-exec-adapters").actions).toEqual({ [unit]: "create" });

    project.fragment("rules", "Changed\n");
    expect(project.json("update --apply").actions).toEqual({ [unit]: "withheld" });
    expect(project.read(".claude/commands/ship.md")).toBe(region("rules", RULES));
    const { status, findings } = project.json("check");
    expect(status).toBe(1);
    expect(findings.map(({ code }) => code).toSorted()).toEqual(["stale", "withheld"]);
    for (const { hint } of findings) expect(hint).toContain("--trust");
    project.ok("update --apply --trust");
    expect(project.json("check --strict")).toMatchObject({ status: 0, findings: [] });
  });
});

test("--format markdown lists a withheld unit once, and not as a change", () => {
  const project = new Sandbox();
  project.agentfile(["base"]);
  const summary = project.ok("update --apply --format markdown");
  expect(summary.match(/handoff\/SKILL\.md/g)).toHaveLength(1);
  expect(summary).toMatch(/### Withheld.*\n\n(?:- .*\n)*- .*handoff\/SKILL\.md/);
});
