import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { hooked, installed, RULES, Sandbox, WITHOUT_GIT } from "../support/sandbox.js";

const commit = (project, ...args) => project.spawn("git", ["commit", "--quiet", "--message", "Change", ...args]);
const blocked = (text) => ({ status: 1, output: expect.stringContaining(text) });
const PASSED = { status: 0, output: "" };

describe("with the hook installed", () => {
  test("a staged edit blocks the commit although the work tree is clean again", () => {
    const project = hooked();
    const clean = project.read("AGENTS.md");
    project.edit("AGENTS.md", "- two", "- two, mine");
    project.git("add", "AGENTS.md");
    project.write("AGENTS.md", clean);
    expect(commit(project)).toMatchObject(blocked("AGENTS.md:3  edited"));
    expect(project.json("check --staged", WITHOUT_GIT)).toMatchObject({ status: 1, codes: ["edited"] });
  });

  test("an unstaged edit does not block the commit, and the work tree is untouched", () => {
    const project = hooked();
    project.write("code.txt", "code\n");
    project.git("add", "code.txt");
    project.edit("AGENTS.md", "- two", "- two, mine");
    const before = project.snapshot({ all: true });
    expect(commit(project)).toMatchObject(PASSED);
    expect(project.snapshot({ all: true })).toEqual(before);
  });

  test("commit -a and commit -- path are judged by the index that they build", () => {
    const project = hooked({ "code.txt": "one\n" });
    project.edit("AGENTS.md", "- two", "- two, mine");
    project.write("code.txt", "two\n");
    expect(commit(project, "--all")).toMatchObject(blocked("edited"));
    expect(commit(project, "--", "AGENTS.md")).toMatchObject(blocked("edited"));
    project.git("add", "AGENTS.md");
    expect(commit(project, "--", "code.txt")).toMatchObject(PASSED);
  });

  test("where only staging is missing, the printed line mends it from the folder that the person is in", () => {
    const project = hooked({ "src/code.txt": "" });
    project.fragment("rules", RULES.replace("- two", "- 2"), { version: 2 });
    project.ok("update --apply");
    project.git("add", "AGENTS.md");
    const { output } = project.spawn("git", ["commit", "--message", "Update"], { cwd: "src" });
    const [line] = /git add .*/.exec(output);
    expect(line).toContain("../.anamnesis/manifest.lock.json");
    expect(project.spawn("sh", ["-c", line], { cwd: "src" }).status).toBe(0);
    expect(commit(project)).toMatchObject(PASSED);
  });

  test("the first commit is judged, and one without the project goes ahead", () => {
    const project = installed({ "code.txt": "" });
    project.ok("git install");
    project.git("add", "Agentfile");
    expect(commit(project)).toMatchObject(blocked("git add"));
    project.git("add", "--all");
    expect(commit(project)).toMatchObject(PASSED);
    project.git("switch", "--quiet", "--orphan", "pages");
    expect(commit(project, "--allow-empty")).toMatchObject(PASSED);
  });

  test("a linked work tree is judged by its own index", () => {
    const project = hooked();
    project.git("worktree", "add", "--quiet", "../linked");
    project.edit("../linked/AGENTS.md", "- two", "- two, mine");
    expect(project.spawn("git", ["commit", "-am", "Edit"], { cwd: "../linked" })).toMatchObject(blocked("edited"));
    expect(commit(project, "--allow-empty")).toMatchObject(PASSED);
    project.git("-C", "../linked", "add", "--all");
    expect(project.json("check --staged -C ../linked", WITHOUT_GIT).codes).toEqual(["edited"]);
  });

  test("a submodule has a hook and a verdict of its own", () => {
    const [inner, outer] = [hooked(), hooked()];
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", inner.root, "inner");
    outer.ok("git install -C inner");
    outer.edit("inner/AGENTS.md", "- two", "- two, mine");
    expect(outer.spawn("git", ["commit", "-am", "Edit"], { cwd: "inner" })).toMatchObject(blocked("edited"));
    expect(commit(outer, "--all")).toMatchObject(PASSED);
  });

  test("projects below the top are each judged, whatever their folders are called", () => {
    const project = new Sandbox();
    const folders = ["apps/it's $(a) [web]", "한글"];
    for (const folder of folders) {
      project.write(`${folder}/AGENTS.md`, "");
      project.ok(["init", "-C", folder]);
      project.ok(["git", "install", "-C", folder]);
    }
    project.commit();
    for (const folder of folders) {
      expect(project.git("check-attr", "merge", "--", `${folder}/Agentfile`)).toMatch(/anamnesis$/);
      project.edit(`${folder}/AGENTS.md`, "<!-- /anamnesis", "Mine.\n<!-- /anamnesis");
      expect(commit(project, "--all")).toMatchObject(blocked("edited"));
      project.git("checkout", "--", ".");
    }
    project.ok(["git", "uninstall", "-C", folders[0]]);
    project.edit(`${folders[1]}/AGENTS.md`, "<!-- /anamnesis", "Mine.\n<!-- /anamnesis");
    expect(commit(project, "--all")).toMatchObject(blocked("edited"));
  });

  test.each([
    ["index version 4", ["update-index", "--index-version", "4"]],
    ["a split index", ["update-index", "--split-index"]],
    ["a sparse index that leaves out the lock", ["sparse-checkout", "set", "--cone", "--sparse-index", "src"]],
  ])("%s", (_name, setUp) => {
    const project = hooked({ "src/code.txt": "" });
    project.git(...setUp);
    project.write("src/code.txt", "more\n");
    expect(commit(project, "--all")).toMatchObject(PASSED);
    project.edit("AGENTS.md", "- two", "- two, mine");
    expect(commit(project, "--all")).toMatchObject(blocked("edited"));
    expect(project.json("check --staged", WITHOUT_GIT)).toMatchObject({
      status: 2,
      findings: [{ message: expect.stringContaining("without the git executable") }],
    });
  });

  test("autocrlf changes no verdict", () => {
    const project = hooked();
    project.git("config", "core.autocrlf", "true");
    project.git("config", "core.safecrlf", "false");
    for (const path of ["AGENTS.md", "Agentfile", ".anamnesis"]) project.remove(path);
    project.git("checkout", "--", ".");
    project.edit("AGENTS.md", "# Team notes\r\n", "# Our notes\r\n");
    expect(commit(project, "--all")).toMatchObject(PASSED);
    project.edit("AGENTS.md", "- two", "- two, mine");
    expect(commit(project, "--all")).toMatchObject(blocked("edited"));
    project.ok("keep");
    expect(commit(project, "--all")).toMatchObject(PASSED);
  });

  test("a link is followed as it is staged", () => {
    const project = hooked();
    project.write("docs/.keep", "");
    fs.renameSync(project.path("AGENTS.md"), project.path("docs/agents.md"));
    project.link("AGENTS.md", "docs/agents.md");
    project.git("add", "AGENTS.md");
    expect(commit(project)).toMatchObject(blocked("git add docs/agents.md"));
    project.git("add", "--intent-to-add", "docs/agents.md");
    expect(commit(project)).toMatchObject(blocked("git add docs/agents.md"));
    project.git("add", "docs/agents.md");
    expect(commit(project)).toMatchObject(PASSED);
  });
});

describe("check --rev", () => {
  test("judges the commit and not the work tree, with or without git, and in a shallow clone", () => {
    const project = installed();
    project.commit();
    project.edit("AGENTS.md", "- two", "- two, mine");
    const edit = project.commit();
    project.commit();
    project.ok("restore rules");
    for (const options of [undefined, WITHOUT_GIT]) {
      expect(project.json("check --rev HEAD~2", options)).toMatchObject({ status: 0, codes: [] });
      expect(project.json("check --rev main", options).findings).toMatchObject([{ code: "edited", commit: edit }]);
      expect(project.json("check --rev nowhere", options)).toMatchObject({ status: 2, codes: ["revision-unknown"] });
    }
    project.git("clone", "--quiet", "--depth=1", "--no-checkout", `file://${project.root}`, "../shallow");
    const [finding] = project.json("check --rev HEAD -C ../shallow").findings;
    expect(finding).toMatchObject({ code: "edited", message: expect.stringContaining("shallow clone") });
    expect(finding).not.toHaveProperty("commit");
  });

  test("outside a repository it says so", () => {
    expect(new Sandbox({}, { git: false }).json("check --rev HEAD")).toMatchObject({
      status: 2,
      codes: ["git-missing"],
    });
  });
});

describe("formats for CI", () => {
  function drifted() {
    const project = new Sandbox({ "a, b/AGENTS.md": "" });
    project.ok(["init", "-C", "a, b", "--tools", "codex", "--trust"]);
    project.edit("a, b/AGENTS.md", "<!-- /anamnesis", "Mine.\n<!-- /anamnesis");
    return (format) => project.run(["check", "-C", "a, b", "--format", format]);
  }

  test("an annotation is one line, and names the file from the top of the repository", () => {
    const { status, stdout } = drifted()("github");
    expect(status).toBe(1);
    expect(stdout).toMatch(/^::error file=a%2C b\/AGENTS\.md,line=1,title=[^\n]*edited::[^\n]*%0A[^\n]*\n$/);
  });

  test("a SARIF result has its rule, level and place", () => {
    const log = JSON.parse(drifted()("sarif").stdout);
    expect(log).toMatchObject({ version: "2.1.0", runs: [{ tool: { driver: { rules: [{ id: "edited" }] } } }] });
    const physicalLocation = { artifactLocation: { uri: "a%2C%20b/AGENTS.md" }, region: { startLine: 1 } };
    expect(log.runs[0].results).toMatchObject([
      { ruleId: "edited", level: "error", locations: [{ physicalLocation }] },
    ]);
  });
});
