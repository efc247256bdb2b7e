import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { expectRefusal, installed, lines, Sandbox } from "../support/sandbox.js";

const HEAD = lines("version: 1", "project: { name: demo }", "tools: [codex]");

describe("a bad Agentfile gets its file, line and next step, and nothing changes", () => {
  test.each([
    ["broken YAML", `${HEAD}fragments:\n  - id: a\n   version: 1\n`, "yaml-malformed", 6],
    ["a git conflict", `${HEAD}<<<<<<< HEAD\nfragments: []\n=======\n>>>>>>> topic\n`, "conflict-markers", 4],
    ["an unknown field", `${HEAD}fragments: []\nsetings: {}\n`, "schema-unknown-property", 5],
    ["an unknown fragment", `${HEAD}fragments:\n  - { id: prsima, version: 1 }\n`, "fragment-unknown", 5],
    [
      "a path that leaves the project",
      `${HEAD}fragments: []\nsettings:\n  agents_md_path: ../out.md\n`,
      "path-unsafe",
      6,
    ],
    ["a file that is not UTF-8", Buffer.from(`${HEAD}fragments: [] # caf\xe9\n`, "latin1"), "not-utf8", 4],
    ["UTF-16", Buffer.from(`\uFEFF${HEAD}`, "utf16le"), "not-utf8", 1],
    ["a document over the limit", `${HEAD}# ${"x".repeat(1024 * 1024)}\n`, "document-too-large", 1],
  ])("%s", (_name, text, code, line) => {
    expectRefusal(new Sandbox({ Agentfile: text }), "update --apply", { code, file: "Agentfile", line });
  });

  test("two Agentfiles", () => {
    const project = installed();
    project.write(".anamnesis/agentfile.yaml", project.read("Agentfile"));
    expectRefusal(project, "update --apply", { code: "agentfile-ambiguous" });
  });

  test("people get the place and the hint, and no stack trace", () => {
    const { output } = new Sandbox({ Agentfile: `${HEAD}fragmnets: []\n` }).run("status");
    expect(output).toContain(
      "Agentfile:4:1  schema-unknown-property  The document has no field `fragmnets`.\n  Did you mean `fragments`?\n",
    );
    expect(output).not.toMatch(/^\s+at /m);
  });
});

describe("a bad host", () => {
  test("that is not UTF-8", () => {
    const project = new Sandbox({ "AGENTS.md": Buffer.from("# Notes\nna\xefve\n", "latin1") });
    expectRefusal(project, "init", { code: "not-utf8", file: "AGENTS.md", line: 2 });
  });

  test("that is read-only", () => {
    const project = new Sandbox({ "AGENTS.md": "# Notes\n" });
    fs.chmodSync(project.path("AGENTS.md"), 0o444);
    expectRefusal(project, "init", { code: "read-only", file: "AGENTS.md" }, 3);
  });

  test("that is over the limit", () => {
    const project = new Sandbox({ "AGENTS.md": "" });
    fs.truncateSync(project.path("AGENTS.md"), 32 * 1024 * 1024 + 1);
    expect(project.json("init")).toMatchObject({ status: 2, codes: ["document-too-large"] });
  });

  test("that is a folder", () => {
    expectRefusal(new Sandbox({ "AGENTS.md/x": "" }), "init", { code: "path-unsafe", file: "AGENTS.md" });
  });

  test("that differs only by case from a file that is there", () => {
    const project = new Sandbox({ "claude.md": "# Notes\n" });
    const ignoresCase = project.exists("CLAUDE.md");
    expect(project.json("init").codes).toEqual(ignoresCase ? [] : ["path-collision"]);
  });
});

describe("no path leaves the project", () => {
  test.each([
    ["AGENTS.md", "../outside.md"],
    ["AGENTS.md", ".git/config"],
    ["AGENTS.md", "AGENTS.md"],
    [".anamnesis", ".."],
    [".anamnesis/base", "../.."],
    [".anamnesis/backups", "../.."],
    [".anamnesis/state", "../src"],
  ])("through %s linked to %s", (path, target) => {
    const project = new Sandbox({ "../outside.md": "Untouched\n", "src/a.ts": "" });
    project.link(path, target);
    expectRefusal(project, "init", { code: "path-unsafe" });
    expect(fs.readdirSync(project.home).sort()).toEqual([".gitconfig", "outside.md", "project"]);
    expect(project.read("../outside.md")).toBe("Untouched\n");
  });

  test("through a scope that is a repository of its own", () => {
    const project = new Sandbox();
    project.git("init", "--quiet", "vendor");
    project.agentfile([], { project: { name: "demo", scopes: [{ path: "vendor" }] } });
    expectRefusal(project, "update --apply", { code: "path-unsafe", file: "Agentfile", line: 5 });
  });

  test("through a fragment's source", () => {
    const project = installed({ ".env": "SECRET=1\n" });
    project.fragment("rules", "", {
      capabilities: [{ type: "project_memory", source: "../../../.env", region: "rules" }],
    });
    expectRefusal(project, "update --apply", {
      code: "path-unsafe",
      file: ".anamnesis/fragments/rules/fragment.yaml",
      line: 5,
    });
    project.fragment("rules", "");
    project.remove(".anamnesis/fragments/rules/text.md");
    project.link(".anamnesis/fragments/rules/text.md", "../../../.env");
    expectRefusal(project, "update --apply", { code: "path-unsafe" });
  });

  test("through the lock", () => {
    const project = installed();
    project.write(
      ".anamnesis/manifest.lock.json",
      JSON.stringify(project.lock(), null, 2).replaceAll('"AGENTS.md', '"../AGENTS.md'),
    );
    expectRefusal(project, "restore rules", { code: "path-unsafe", file: ".anamnesis/manifest.lock.json" });
  });

  test("into anamnesis's own files", () => {
    const project = installed();
    project.agentfile(["rules"], { settings: { agents_md_path: ".anamnesis/fragments/rules/text.md" } });
    expectRefusal(project, "update --apply", { code: "path-unsafe" });
  });
});

describe("bad usage", () => {
  test.each([
    "frobnicate",
    "update --nope",
    "update --on-conflict mine",
    "restore",
    "init --tools claude",
    "check -C nowhere",
    "add x --param y",
  ])("%s", (args) => {
    expectRefusal(new Sandbox(), args, { code: "usage" });
  });

  test("a control character in a name is shown, never sent to the terminal", () => {
    const { output } = installed().run(["keep", "\u001b[2Jx"]);
    expect(output).toContain("␛[2Jx");
    expect(output).not.toContain("\u001b");
  });
});

test("a TOML file with a carriage return alone is a finding at that place", () => {
  const project = new Sandbox({ ".codex/config.toml": "a = 1\nb = 2\rc = 3\r" });
  project.fragment("team", "", { capabilities: [{ type: "mcp_server", name: "db", command: "db" }] });
  project.agentfile(["team"]);
  expectRefusal(project, "update --apply --allow-exec-adapters", { code: "toml-malformed", line: 2, column: 6 });
});
