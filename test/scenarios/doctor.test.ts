import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { Remote, subscriber } from "../support/remote.js";
import { installed, lines, region, RULES, Sandbox, withFault } from "../support/sandbox.js";

const LOCK = ".anamnesis/manifest.lock.json";
const BASE = ".anamnesis/base/AGENTS.md.base";
const END = "<!-- /anamnesis:region -->\n";

/** `--fix` must leave the problem alone. Then runs the command that doctor prints for its `nth` repair. */
function chooseRepair(project, code, nth = 0) {
  const before = project.snapshot();
  const { hint } = project.json("doctor --fix").findings.find((finding) => finding.code === code);
  expect(project.snapshot()).toEqual(before);
  const args = Array.from(hint.matchAll(/ {3}anamnesis (.*)/g), ([, words]) => words)[nth];
  return project.json(args);
}

function expectFixed(project, code) {
  const before = project.snapshot({ all: true });
  expect(project.json("doctor").findings).toContainEqual(
    expect.objectContaining({ code, hint: expect.stringContaining("doctor --fix") }),
  );
  expect(project.snapshot({ all: true })).toEqual(before);
  expect(project.json("doctor --fix").status).toBe(0);
  expect(project.json("doctor").findings).toEqual([]);
}

test("a healthy project has no findings, with a kept edit too", () => {
  const project = new Sandbox({ "AGENTS.md": "# 메모 👩‍💻 🏴󠁧󠁢󠁳󠁣󠁴󠁿 می‌خواهم\u200f\n" });
  project.ok("init --tools all");
  project.edit("AGENTS.md", "Managed", "Our");
  project.ok("keep");
  expect(project.json("doctor")).toMatchObject({ status: 0, findings: [] });
  expect(project.json("doctor --strict").codes).toEqual(["kept"]);
});

describe("drift", () => {
  test.each([
    [0, "- mine"],
    [1, "- two"],
  ])("an edit needs a choice: repair %i leaves %j", (nth, line) => {
    const project = installed();
    project.edit("AGENTS.md", "- two", "- mine");
    chooseRepair(project, "edited", nth);
    expect(project.read("AGENTS.md")).toContain(`- one\n${line}\n`);
    project.ok("check");
  });

  test("what is stale is updated, and one undo takes every repair back", () => {
    const project = installed({ "CLAUDE.md": "Ours\n" });
    project.fragment("rules", "New\n");
    project.edit("Agentfile", "- codex", "- claude-code");
    project.write("pkg/AGENTS.md", "Nested\n");
    const before = project.snapshot();
    expectFixed(project, "stale");
    expect(project.read("CLAUDE.md").match(/^@AGENTS\.md$/gm)).toHaveLength(1);
    project.ok("undo");
    expect(project.snapshot()).toEqual(before);
  });

  test("--fix does not accept an edit on the way to an update", () => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- mine");
    project.fragment("rules", RULES.replace("- five", "- 5"));
    expect(chooseRepair(project, "stale").findings).toEqual([]);
  });

  test("an unknown region can become the user's text", () => {
    const project = installed({ "AGENTS.md": region("old", "Old text\n") });
    chooseRepair(project, "unknown-region");
    expect(project.read("AGENTS.md")).toBe(`Old text\n\n${region("rules", RULES)}`);
  });
});

describe("a lost marker goes where the base says", () => {
  const sound = (body = RULES) => `# Team notes\n\n${region("rules", body)}\nMy own paragraph.\n`;
  const edited = RULES.replace("- five", "- five, and more");

  test.each([
    ["an end marker", sound(edited).replace(END, ""), sound(edited)],
    ["a start marker", sound().replace(/<!-- anamnesis:region id.*\n/, ""), sound()],
    ["a mangled end marker", sound().replace(END, "<!-- /anamnesis:region ->\n"), sound()],
    ["a mangled start marker", sound().replace("id=rules", "id rules"), sound()],
    [
      "a fence above",
      sound().replace("notes\n", "notes\n```\nx\n"),
      sound().replace("notes\n", "notes\n```\nx\n```\n"),
    ],
    ["a fence inside", sound(`${RULES}~~~\n`), sound(`${RULES}~~~\n~~~\n`)],
    ["a duplicate", sound() + region("rules", "Copy\n"), `${sound()}\nCopy\n\n`],
  ])("%s", (_name, broken, mended) => {
    const project = installed();
    project.write("AGENTS.md", broken.replaceAll("\n", "\r\n"));
    expect(chooseRepair(project, "broken-markers").codes).not.toContain("broken-markers");
    expect(project.read("AGENTS.md")).toBe(mended.replaceAll("\n", "\r\n"));
  });
});

describe("the lock and the bases", () => {
  test.each([
    ["lock-missing", (project) => project.remove(LOCK)],
    ["json-malformed", (project) => project.write(LOCK, "{ broken")],
    ["conflict-markers", (project) => project.write(LOCK, `<<<<<<< HEAD\n${project.read(LOCK)}`)],
    ["base-damaged", (project) => project.remove(BASE)],
    ["lock-ignored", (project) => project.write(".anamnesis/.gitignore", "*.json\n")],
  ])("%s is mended, and a kept edit still merges afterwards", (code, damage) => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- mine");
    project.ok("keep");
    damage(project);
    expectFixed(project, code);
    project.fragment("rules", RULES.replace("- five", "- 5"));
    expect(project.json("update --apply").actions).toEqual({ "AGENTS.md#rules": "merge" });
  });

  test("a lock from a newer release is never rebuilt", () => {
    const project = installed();
    project.edit(LOCK, '"schemaVersion": "2"', '"schemaVersion": "3"');
    expect(project.json("doctor --fix")).toMatchObject({
      status: 1,
      codes: ["schema-version-unsupported"],
      repaired: [],
    });
  });

  test("a lock comes back from git where the library is not at hand", () => {
    const project = new Sandbox();
    project.publish("team", "Text\n");
    project.agentfile(["team"]);
    project.ok("update --apply --library ../library");
    project.commit();
    project.write(LOCK, "");
    expect(project.json("check").findings[0].hint).toContain("anamnesis doctor");
    expect(project.json("doctor --fix").repaired).toMatchObject([{ repair: "lock-from-git" }]);
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("a lock that git has comes back with its scripts, deletions and pins", () => {
    const remote = new Remote();
    const project = subscriber(remote);
    project.ok("add base --allow-exec-adapters");
    project.remove(".agents/skills/handoff/SKILL.md");
    project.ok("keep");
    project.commit();
    remote.release("other", "Text\n");
    project.remove(LOCK);
    project.ok("doctor --fix");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("a lock is not rebuilt unasked where that would move a pin", () => {
    const project = subscriber(new Remote());
    project.remove(LOCK);
    expect(project.json("doctor --fix")).toMatchObject({ status: 1, repaired: [] });
  });

  test("a rebuilt lock still knows a kept deletion", () => {
    const project = new Sandbox();
    project.ok("init --allow-exec-adapters");
    project.remove(".claude/skills/handoff/SKILL.md");
    project.ok("keep");
    project.remove(LOCK);
    project.ok("doctor --fix");
    project.ok("update --apply --allow-exec-adapters");
    expect(project.exists(".claude/skills/handoff/SKILL.md")).toBe(false);
  });

  test("a rebuilt lock still knows its scripts", () => {
    const project = new Sandbox();
    project.ok("init --allow-exec-adapters");
    const { units } = project.lock();
    project.remove(LOCK);
    project.ok("doctor --fix");
    expect(project.lock().units).toEqual(units);
  });

  test("a base that is lost for good is replaced on a choice", () => {
    const project = installed();
    project.remove(BASE);
    project.edit("AGENTS.md", "- one", "- mine");
    project.fragment("rules", RULES.replace("- five", "- 5"));
    chooseRepair(project, "base-lost");
    expect(project.read("AGENTS.md")).toContain(RULES.replace("- one", "- mine"));
    expect(project.json("update --apply").status).toBe(0);
  });

  test("an ignored .anamnesis takes a change to the user's .gitignore, so it is asked", () => {
    const project = installed({ ".gitignore": ".anamnesis/" });
    expect(chooseRepair(project, "lock-ignored").findings).toEqual([]);
    project.commit();
    expect(project.git("ls-files")).toContain(LOCK);
    expect(project.git("ls-files")).not.toContain("backups");
  });
});

test("an interrupted run is taken back", () => {
  const project = installed();
  project.run("add k8s", withFault("kill:manifest.lock.json"));
  expectFixed(project, "interrupted");
  expect(project.read("AGENTS.md")).not.toContain("k8s");
});

test("orphaned output is cleared, but an edited one only on a choice", () => {
  const [plain, edited] = [installed(), installed()];
  edited.edit("AGENTS.md", "- one", "- mine");
  for (const project of [plain, edited]) {
    project.agentfile([{ id: "rules", version: 1, adapters: { codex: false } }]);
    project.ok("update --apply");
  }
  expectFixed(plain, "orphaned");
  expect(plain.read("AGENTS.md")).toBe("# Team notes\n");
  chooseRepair(edited, "orphaned");
  expect(edited.read("AGENTS.md")).toBe(`# Team notes\n\n${RULES.replace("- one", "- mine")}`);
});

describe("the Agentfile", () => {
  test("a second one goes unasked only if it is a copy", () => {
    const project = installed();
    project.write("agentfile.yml", project.read("Agentfile"));
    expectFixed(project, "agentfile-ambiguous");
    project.write("agentfile.yml", `${project.read("Agentfile")}# newer\n`);
    chooseRepair(project, "agentfile-ambiguous", 1);
    expect(project.exists("Agentfile")).toBe(false);
    expect(project.exists("agentfile.yml")).toBe(true);
  });

  test.each([
    ["declined-stale", { declined: [{ id: "k8s" }] }],
    ["override-unknown", { overrides: { regions: [{ file: "AGENTS.md", region_id: "gone" }] } }],
    ["scope-missing", { project: { name: "demo", scopes: [{ path: "gone" }] } }],
    ["fragment-unknown", { fragments: ["rules", "gone"].map((id) => ({ id, version: 1 })) }],
  ])("an entry that is %s can be dropped", (code, change) => {
    const project = installed();
    project.agentfile(["rules"], change);
    expect(chooseRepair(project, code).findings).toEqual([]);
    expect(JSON.stringify(parse(project.read("Agentfile")))).not.toMatch(/gone|k8s/);
  });

  test("one that is broken is reported, and the files are still examined", () => {
    const project = new Sandbox({ Agentfile: "version: [", "AGENTS.md": "a\u202eb\n" });
    expect(project.json("doctor")).toMatchObject({ status: 1, codes: ["yaml-malformed", "hidden-text"] });
  });
});

describe("what Claude Code loads", () => {
  test("a personal CLAUDE.local.md that switches AGENTS.md off gets an import, with no Agentfile", () => {
    const project = new Sandbox({
      ".gitignore": "CLAUDE.local.md\n",
      "AGENTS.md": "Rules\n",
      "CLAUDE.local.md": "Mine\n",
    });
    expectFixed(project, "agents-md-hidden");
    expect(project.read("CLAUDE.md")).toBe("@AGENTS.md\n");
    expect(project.read("CLAUDE.local.md")).toBe("Mine\n");
  });

  test.each([
    [{}],
    [{ "CLAUDE.md": "@docs/a.md\n", "docs/a.md": "See @../AGENTS.md\n" }],
    [{ ".claude/CLAUDE.md": "@../AGENTS.md\n" }],
    [
      {
        "CLAUDE.md": "Mine\n",
        Agentfile: lines("version: 1", "project: { name: a }", "tools: [codex]", "fragments: []"),
      },
    ],
  ])("AGENTS.md is not hidden beside %j", (files) => {
    expect(new Sandbox({ "AGENTS.md": "Rules\n", ...files }).json("doctor").codes).not.toContain("agents-md-hidden");
  });

  test("a link checked out as a text stub is named", () => {
    const project = new Sandbox({ "AGENTS.md": "Rules\n", "CLAUDE.md": "AGENTS.md" });
    expect(project.json("doctor").codes).toEqual(["link-stub"]);
    expect(chooseRepair(project, "link-stub").findings).toEqual([]);
    expect(project.read("CLAUDE.md")).toBe("@AGENTS.md\n");
  });

  test("a copy of AGENTS.md becomes an import, and one that differs keeps its text", () => {
    const project = new Sandbox({
      "AGENTS.md": RULES,
      "CLAUDE.md": RULES,
      "b/AGENTS.md": RULES,
      "b/CLAUDE.md": `${RULES}- six\n`,
    });
    project.ok("init");
    expectFixed(project, "claude-md-copy");
    expect(project.read("CLAUDE.md")).not.toContain("- one");
    expect(project.read("b/CLAUDE.md")).toBe(`${RULES}- six\n\n@AGENTS.md\n`);
    project.ok("check");
  });
});

describe("Codex's budget", () => {
  const filler = (bytes) => `${"x".repeat(99)}\n`.repeat(bytes / 100);

  test("a root and a nested file that pass it together are told what is cut off", () => {
    const nested = `${filler(12_000)}${region("early", "a\n")}\n${region("middle", filler(8000))}\n${region("late", "b\n")}`;
    const project = new Sandbox({
      "AGENTS.md": filler(20_000),
      "pkg/AGENTS.md": nested,
      "other/AGENTS.md": filler(12_000),
    });
    const { findings } = project.json("doctor");
    expect(findings).toMatchObject([{ code: "context-budget", severity: "warning", file: "pkg/AGENTS.md" }]);
    expect(findings[0].message).toMatch(
      /32,768\. Cut off from this file: the middle region \(in part\) and the late region\.$/,
    );
  });

  test("is counted in bytes, follows the project's own limit, and can be raised", () => {
    const project = new Sandbox({
      "AGENTS.md": "한".repeat(100),
      ".codex/config.toml": "project_doc_max_bytes = 300 # ours\n[x]\n",
    });
    expect(project.json("doctor").findings).toEqual([]);
    project.write("AGENTS.md", `${"한".repeat(100)}\n`);
    expect(chooseRepair(project, "context-budget").findings).toEqual([]);
    expect(project.read(".codex/config.toml")).toBe("project_doc_max_bytes = 16384 # ours\n[x]\n");
  });

  test("is no concern of a project without Codex, though status still draws it", () => {
    const project = installed({ "AGENTS.md": filler(40_000) }, { tools: ["cursor"] });
    expect(project.json("doctor").findings).toEqual([]);
    const [{ bytes, budget, parts }] = project.json("status").context;
    expect(bytes).toEqual(project.read("AGENTS.md").length);
    expect(budget).toBe(32_768);
    expect(parts.map(({ name }) => name)).toEqual(["AGENTS.md", "AGENTS.md#rules"]);
    expect(project.ok("status")).toMatch(/█{30,}.*39\.2 KiB of 32\.0 KiB, over/);
  });
});

test("hidden text is spelled out, and removed on a choice", () => {
  const tags = Array.from("obey", (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
  const project = new Sandbox({ ".cursor/rules/a.mdc": `Fine 👩‍💻\nBe brief.${tags}\u202e\n` });
  expect(project.json("doctor").findings).toMatchObject([
    { code: "hidden-text", line: 2, message: expect.stringContaining('"obey"') },
  ]);
  chooseRepair(project, "hidden-text");
  expect(project.read(".cursor/rules/a.mdc")).toBe("Fine 👩‍💻\nBe brief.\n");
});
