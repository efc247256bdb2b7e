import fs from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { demoProject } from "../../scripts/demo-project.js";
import { conflicted, installed, lines, region, RULES, Sandbox } from "../support/sandbox.js";

const UPDATE = "update --apply";
const settled = (line) =>
  `# Team notes\n\n${region("rules", RULES.replace("- two", line).replace("- five", "- five!"), "rules@2")}`;

async function write(terminal) {
  await terminal.type("a", "y write");
  await terminal.type("y");
  return terminal.ended();
}

/** An editor that runs a JavaScript expression over the file's `text`. */
function editor(project, expression) {
  project.write(
    "../an editor.cjs",
    `const fs = require("fs"), file = process.argv[2], text = fs.readFileSync(file, "utf8"); fs.writeFileSync(file, ${expression});`,
  );
  return { env: { VISUAL: `'${process.execPath}' '../an editor.cjs'`, EDITOR: "false" } };
}

function expectRestored({ emulator, raw }) {
  expect(emulator.buffer.active.type).toBe("normal");
  expect(emulator.modes.wraparoundMode).toBe(true);
  expect(raw.lastIndexOf("\u001b[?25h")).toBeGreaterThan(raw.lastIndexOf("\u001b[?25l"));
  expect(raw).not.toContain("\u001b[3J");
}

describe("a conflict", () => {
  test.each([
    ["o", "- two, mine"],
    ["t", "- two, theirs"],
    ["1", "- two, mine, theirs"],
    ["2", "- two, theirs, mine"],
  ])("is settled with %s", async (key, line) => {
    const project = conflicted();
    const terminal = await project.open(
      UPDATE,
      /base[^]*- two\s[^]*yours[^]*- two, mine[^]*library's[^]*- two, theirs[^]*Result/,
    );
    await terminal.type(key, new RegExp(`Result[^]*> ${line}\\s`));
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md")).toBe(settled(line));
    expect(terminal.text).toMatch(/Changed Agentfile, AGENTS.md[^]*\.anamnesis\/backups\/[^]*anamnesis undo/);
    expectRestored(terminal);
    project.ok("check");
  });

  test("moves on after each hunk, and u goes back", async () => {
    const project = conflicted();
    project.edit("AGENTS.md", "- five", "- five?");
    const terminal = await project.open(UPDATE, "hunk 1 of 2");
    await terminal.type("t", "hunk 2 of 2");
    await terminal.type("u", /hunk 1 of 2[^]*hunk 1: not decided/);
    await terminal.type("ot", "ready");
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md")).toBe(settled("- two, mine"));
  });

  test("that is skipped holds its fragment back, and exits 1", async () => {
    const project = conflicted();
    const before = project.snapshot();
    const terminal = await project.open(UPDATE, "s skip");
    await terminal.type("s", "skipped");
    expect(await write(terminal)).toBe(1);
    expect(project.snapshot()).toEqual(before);
  });

  test("that is already in the file as markers is settled by hunk, and loses no newer update", async () => {
    const project = conflicted();
    project.run("update --apply --on-conflict markers");
    project.fragment("rules", RULES.replace("- two", "- two, theirs").replace("- five", "- 5"), { version: 3 });
    const terminal = await project.open(UPDATE, "earlier merge");
    await terminal.type("o", "ready");
    await write(terminal);
    project.ok(UPDATE);
    expect(project.read("AGENTS.md")).toContain(RULES.replace("- two", "- two, mine").replace("- five", "- 5"));
  });
});

describe("the editor", () => {
  test("gives one result, which is previewed before it is written", async () => {
    const project = conflicted();
    const terminal = await project.open(
      UPDATE,
      "e edit",
      editor(project, 'text.replace(/<{7}[^]*>{7}.*/, "- two, by hand").replaceAll("\\n", "\\r\\n")'),
    );
    await terminal.type("e", /Result[^]*\+ - two, by hand/);
    expect(project.read("AGENTS.md")).not.toContain("by hand");
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md")).toBe(settled("- two, by hand"));
  });

  test("leaves it unresolved where markers remain, and keeps the rest of the work", async () => {
    const project = conflicted();
    const terminal = await project.open(UPDATE, "e edit", editor(project, 'text.replace("- one", "- 1")'));
    await terminal.type("e", /1 to decide[^]*still unresolved/);
    await terminal.type("t", "ready");
    await write(terminal);
    expect(project.read("AGENTS.md")).toBe(settled("- two, theirs").replace("- one", "- 1"));
  });

  test("keeps its text in a file when the session is left", async () => {
    const project = conflicted();
    const terminal = await project.open(UPDATE, "e edit", { ...editor(project, '"Hard work\\n"'), columns: 200 });
    await terminal.type("e", "Hard work");
    await terminal.type("q");
    await terminal.ended();
    expect(fs.readFileSync(/not written is in (.*)/.exec(terminal.text)[1], "utf8")).toBe("Hard work\n");
  });

  test("that is not there is reported", async () => {
    const terminal = await conflicted().open(UPDATE, "e edit", { env: { EDITOR: "no-such-editor" } });
    await terminal.type("e", "Set VISUAL or EDITOR");
    expect(terminal.text).toContain("1 to decide");
  });
});

test.each([
  ["q", (terminal) => terminal.type("q")],
  ["Ctrl-C", (terminal) => terminal.type("\u0003")],
  ["SIGTERM", (terminal) => terminal.process.kill("SIGTERM")],
])("%s leaves with nothing written, and the terminal as it was", async (_name, leave) => {
  const project = conflicted();
  const before = project.snapshot({ all: true });
  const terminal = await project.open(UPDATE, "q quit");
  await terminal.type("ta", "y write");
  await leave(terminal);
  expect(await terminal.ended()).not.toBe(0);
  expect(project.snapshot({ all: true })).toEqual(before);
  expectRestored(terminal);
});

describe("it also asks about", () => {
  test.each([
    ["o", false],
    ["t", true],
  ])("a deleted unit: %s", async (key, isThere) => {
    const project = installed();
    project.write("AGENTS.md", "# Team notes\n");
    const terminal = await project.open(UPDATE, "leave it deleted");
    await terminal.type(key, "ready");
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md").includes("- one")).toBe(isThere);
  });

  test.each([
    ["o", true],
    ["t", false],
  ])("a released unit: %s", async (key, isThere) => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- mine");
    project.agentfile([]);
    const terminal = await project.open(UPDATE, "keep the text");
    await terminal.type(key, "ready");
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md").includes("- mine")).toEqual(isThere);
    expect(project.backedUp().includes("- mine")).toBe(true);
  });

  test("a unit that can run code, which cannot be allowed before all of it was on screen", async () => {
    const project = new Sandbox();
    project.fragment("ship", lines(...Array.from({ length: 25 }, (_, index) => `step ${index}`), "the last line"));
    project.agentfile(["ship"], { settings: { agents_md_path: ".claude/commands/ship.md" } });
    const terminal = await project.open(UPDATE, "can run code");
    await terminal.type("y", "Read to the end first");
    await terminal.type(" ", /the last line[^]*y allow/);
    await terminal.type("y", "ready");
    expect(await write(terminal)).toBe(0);
    expect(project.read(".claude/commands/ship.md")).toContain("the last line");
  });

  test("detected fragments: add, decline with a reason, or later", async () => {
    const project = installed({ "k8s/a.yaml": "", "nest-cli.json": "{}", "prisma/schema.prisma": "" });
    const terminal = await project.open(UPDATE, "k8s/ exists");
    await terminal.type("y", "nest-cli.json exists");
    await terminal.type("dquit 안 씀x\u007f\r", "prisma/schema.prisma exists");
    await terminal.type("s", "ready");
    expect(await write(terminal)).toBe(0);
    expect(parse(project.read("Agentfile"))).toMatchObject({
      fragments: [{ id: "rules" }, { id: "k8s" }],
      declined: [{ id: "nestjs", reason: "quit 안 씀" }],
    });
    expect(project.read("AGENTS.md")).toContain("## Kubernetes");
  });
});

describe("a file that changes on disk", () => {
  test("is planned again, and the choices that still apply are kept", async () => {
    const project = conflicted();
    const terminal = await project.open(UPDATE, "q quit");
    await terminal.type("ta", "y write");
    project.edit("AGENTS.md", "## Rules", "## Our rules");
    await terminal.shows(/ready[^]*changed on disk/);
    expect(await write(terminal)).toBe(0);
    expect(project.read("AGENTS.md")).toBe(settled("- two, theirs").replace("## Rules", "## Our rules"));
  });

  test("reopens a hunk whose lines changed, and waits out a broken state", async () => {
    const project = conflicted();
    const terminal = await project.open(UPDATE, "q quit");
    await terminal.type("t", "ready");
    const text = project.read("AGENTS.md");
    project.write("AGENTS.md", text.replace("<!-- /anamnesis:region -->", ""));
    await terminal.shows("broken-markers");
    project.write("AGENTS.md", text.replace("- two, mine", "- two, newer"));
    await terminal.shows(/1 to decide[^]*- two, newer/);
    expect(terminal.text).toContain("not decided");
  });
});

test("a write that fails keeps the choices", async () => {
  const project = conflicted();
  fs.chmodSync(project.path("AGENTS.md"), 0o444);
  const terminal = await project.open(UPDATE, "q quit");
  await terminal.type("oay", "read-only");
  fs.chmodSync(project.path("AGENTS.md"), 0o644);
  await terminal.shows("changed on disk");
  expect(await write(terminal)).toBe(0);
  expect(project.read("AGENTS.md")).toBe(settled("- two, mine"));
});

describe("the screen", () => {
  test("follows the window: side by side when wide, stacked when narrow, with no remnants", async () => {
    const terminal = await conflicted().open(UPDATE, /base.*yours.*library's/, { columns: 200, rows: 50 });
    terminal.resize(80, 24);
    await terminal.until(
      () => terminal.lines[23].includes("q quit") && /base.*\n.*\n.*yours/.test(terminal.text),
      "the narrow layout",
    );
    const narrow = terminal.text;
    expect(narrow).toBe((await conflicted().open(UPDATE, "q quit")).text);
    terminal.resize(20, 5);
    await terminal.shows("Enlarge");
    terminal.resize(80, 24);
    await terminal.shows(narrow);
    expect(terminal.raw).not.toContain("\u001b[3J");
  });

  test("wraps wide characters whole, and shows control characters", async () => {
    const project = installed();
    const korean = "테스트를실행하고결과를확인한다".repeat(5);
    project.fragment("rules", `${korean}끝\n\u001b]0;owned\u0007\u009b2J\n`);
    const terminal = await project.open(UPDATE, "q quit");
    expect(
      terminal.lines
        .map((line) => line.split("│")[1] ?? "")
        .join("")
        .replaceAll(" ", ""),
    ).toContain(`${korean}끝`);
    expect(terminal.text).toContain("␛]0;owned␇<U+009B>2J");
    expect(terminal.raw).not.toMatch(/\u001b\]|\u0007|\u009b/);
  });

  test("highlights the changed words, and uses no colour under NO_COLOR", async () => {
    const project = installed();
    project.fragment("rules", RULES.replace("- two", "- two or more"));
    const terminal = await project.open(UPDATE, "q quit", { env: { NO_COLOR: "1" } });
    expect(terminal.raw).toContain("\u001b[7m or more");
    expect(terminal.raw).not.toMatch(/\u001b\[(?:3[0-8]|9\d)[;m]/);
  });

  test.each([
    ["update --apply --yes", {}],
    ["update --apply --json", {}],
    ["update --apply", { CI: "true" }],
  ])("does not open for %s with %j", async (args, env) => {
    const terminal = await conflicted().open(args, "conflict", { env });
    expect(await terminal.ended()).toBe(1);
    expect(terminal.raw).not.toContain("\u001b[?1049h");
  });
});

describe("init", () => {
  const files = {
    ".cursor/rules/a.mdc": "",
    "k8s/a.yaml": "",
    "prisma/schema.prisma": "",
    "web/package.json": '{"dependencies": {"next": "15"}}',
  };

  test("shows the evidence and a preview, and declines what is unticked", async () => {
    const project = new Sandbox(files);
    const terminal = await project.open("init", /\[x\] cursor[^]*\[x\] k8s[^]*\[ \] web/);
    expect(terminal.text).toContain("cursor: .cursor exists");
    await terminal.type(`${"j".repeat(8)} `, /\[ \] k8s/);
    expect(terminal.text).toContain("k8s: k8s/ exists");
    await terminal.type("jj \r", "y write");
    expect(project.exists("Agentfile")).toBe(false);
    await terminal.type("y");
    expect(await terminal.ended()).toBe(0);
    expect(parse(project.read("Agentfile"))).toMatchObject({
      tools: ["cursor"],
      fragments: [{ id: "base" }, { id: "prisma" }],
      declined: [{ id: "k8s" }],
    });
    expect(project.read("web/AGENTS.md")).toContain("## Next.js");
  });

  test("writes nothing on q", async () => {
    const project = new Sandbox(files);
    const terminal = await project.open("init", "q quit");
    await terminal.type("q");
    await terminal.ended();
    expect(Object.keys(project.snapshot({ all: true })).sort()).toEqual(Object.keys(files).sort());
  });
});

test("doctor takes one problem at a time, with its diff", async () => {
  const project = installed({ "a/AGENTS.md": "a\u202e\n", "b/AGENTS.md": "b\u202e\n", "c/AGENTS.md": "c\u202e\n" });
  project.edit("AGENTS.md", "- two", "- mine");
  const terminal = await project.open("doctor", /1 {2}keep the edit[^]*2 {2}discard the edit[^]*- - mine/);
  await terminal.type("y", "several ways");
  await terminal.type("2", "- a<U+202E>");
  await terminal.type("n", "- b<U+202E>");
  await terminal.type("y", "- c<U+202E>");
  await terminal.type("q");
  expect(await terminal.ended()).toBe(0);
  expect(["a", "b", "c"].map((name) => project.read(`${name}/AGENTS.md`))).toEqual(["a\u202e\n", "b\n", "c\u202e\n"]);
  expect(project.read("AGENTS.md")).toContain(RULES);
  expectRestored(terminal);
});

test("the demo opens on its conflict, beside a clean merge", async () => {
  const project = new Sandbox();
  const root = demoProject();
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const terminal = await project.open(`update --apply -C ${root}`, "q quit");
  expect(terminal.text).toMatch(/2 to decide[^]*style +merge[^]*>\? testing +conflict/);
});
