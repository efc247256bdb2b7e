import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { hostname } from "node:os";

import { describe, expect, test } from "vitest";
import { COMMAND, expectRefusal, installed, RULES, Sandbox, withFault } from "../support/sandbox.js";

function apply(project, text) {
  project.fragment("rules", text);
  const before = project.snapshot();
  project.ok("update --apply");
  return before;
}

describe("undo", () => {
  test("walks back one run each time, and can itself be taken back", () => {
    const project = installed();
    const first = apply(project, "Second\n")["AGENTS.md"];
    const between = apply(project, "Third\n");
    project.ok("undo");
    expect(project.snapshot()).toEqual(between);
    const { backup } = project.json("undo");
    expect(project.read("AGENTS.md")).toBe(first);

    project.ok(["undo", backup]);
    expect(project.snapshot()).toEqual(between);
    project.ok("undo");
    project.ok("undo");
    expect(project.read("AGENTS.md")).toBe("# Team notes\n");
    expectRefusal(project, "undo", { code: "nothing-to-undo" });
  });

  test("merges around later edits, even right beside a marker", () => {
    const project = new Sandbox({ "AGENTS.md": "# Notes\n" });
    project.ok("init");
    for (const file of ["AGENTS.md", "CLAUDE.md"]) project.write(file, `${project.read(file)}Added later\n`);
    project.ok("undo");
    expect(project.snapshot()).toEqual({ "AGENTS.md": "# Notes\n\nAdded later\n", "CLAUDE.md": "Added later\n" });
  });

  test("stops and names an edit that it would lose", () => {
    const project = installed();
    apply(project, RULES.replace("- two", "- 2"));
    project.edit("AGENTS.md", "- 2", "- 2, mine");
    expectRefusal(project, "undo", { code: "undo-conflict", file: "AGENTS.md" }, 1);
  });

  test("works while the Agentfile is broken", () => {
    const project = installed();
    project.write("Agentfile", "{{{");
    project.ok("undo");
    expect(project.read("AGENTS.md")).toBe("# Team notes\n");
  });

  test("refuses a damaged backup, and ignores one that git tracks", () => {
    const project = installed();
    const [{ name }] = project.json("undo --list").backups;
    project.write(`.anamnesis/backups/${name}/files/AGENTS.md.before`, "Planted\n");
    expectRefusal(project, "undo", { code: "backup-damaged" });
    project.git("add", "--force", ".anamnesis/backups");
    expectRefusal(project, "undo", { code: "nothing-to-undo" });
  });

  test.each([
    [2, 2],
    [0, 4],
  ])("backup_retention %i leaves %i of four backups, and other tools' folders", (retention, left) => {
    const project = installed(
      { ".anamnesis/backups/2020-01-01/AGENTS.md": "" },
      { settings: { backup_retention: retention } },
    );
    for (const text of ["a\n", "b\n", "c\n"]) apply(project, text);
    expect(project.json("undo --list").backups).toHaveLength(left);
    expect(project.exists(".anamnesis/backups/2020-01-01/AGENTS.md")).toBe(true);
  });
});

describe("a run that fails", () => {
  function pending() {
    const project = installed();
    project.fragment("rules", RULES.replace("- five", "- 5"), { version: 2 });
    return project;
  }

  test("is rolled back and exits 3", () => {
    const project = pending();
    const before = project.snapshot({ all: true });
    expect(project.json("update --apply", withFault("ENOSPC:manifest.lock.json"))).toMatchObject({
      status: 3,
      codes: ["write-failed"],
    });
    expect(project.snapshot({ all: true })).toEqual(before);
  });

  test("by a kill is reported by status, and taken back by the next command that writes", () => {
    const project = pending();
    const before = project.snapshot();
    expect(project.run("update --apply", withFault("kill:manifest.lock.json")).signal).toBe("SIGKILL");
    expect(project.read("AGENTS.md")).toContain("- 5");
    expect(project.json("status").codes).toContain("interrupted");
    expect(project.json("keep")).toMatchObject({ status: 0, codes: ["recovered"] });
    expect(project.snapshot()).toEqual(before);
  });

  test("leaves a file that was edited since, and names it", () => {
    const project = pending();
    project.run("update --apply", withFault("kill:manifest.lock.json"));
    project.edit("AGENTS.md", "- one", "- mine");
    const report = project.json("update --apply");
    expect(report.findings).toContainEqual(expect.objectContaining({ code: "recovery-incomplete", file: "AGENTS.md" }));
    expect(project.read("AGENTS.md")).toContain(RULES.replace("- one", "- mine").replace("- five", "- 5"));
    expect(project.json("status").codes).toEqual([]);
  });

  test("during init can be run again", () => {
    const project = new Sandbox();
    project.run("init", withFault("kill:AGENTS.md"));
    expect(project.json("init --allow-exec-adapters")).toMatchObject({ status: 0, codes: ["recovered"] });
  });

  test("has a journal that is ignored once git tracks it", () => {
    const project = pending();
    project.run("update --apply", withFault("kill:manifest.lock.json"));
    project.git("add", "--force", ".anamnesis/state/journal");
    expect(project.json("update --apply")).toMatchObject({ status: 0, codes: [], changes: [] });
  });

  test("because another holds the lock exits 3", () => {
    const project = pending();
    project.write(`.anamnesis/state/running-${process.pid}-0-${encodeURIComponent(hostname())}`, "");
    expectRefusal(project, "update --apply", { code: "run-locked" }, 3);
  });

  test("never mixes with a concurrent one", async () => {
    const project = pending();
    const runs = Array.from({ length: 6 }, () =>
      spawn(process.execPath, [COMMAND, "update", "--apply"], { cwd: project.root, env: project.env, stdio: "ignore" }),
    );
    const statuses = await Promise.all(runs.map(async (run) => (await once(run, "exit"))[0]));
    expect(statuses).toContain(0);
    expect(project.json("undo --list").backups).toHaveLength(2);
    expect(fs.readdirSync(project.path(".anamnesis/state")).filter((name) => name.startsWith("running"))).toEqual([]);
    project.ok("check");
  });
});
