import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APPLY, CHECKOUT, installed } from "../support/sandbox.js";

const LOCK = ".anamnesis/manifest.lock.json";
const FRAGMENT = ".anamnesis/fragments/rules";
const SECRET = "Not the project's\n";
const hash = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

/** A project with the link `door` to a folder beside it. */
function besideSecret() {
  const project = installed({ "../outside/secret.md": SECRET, "../outside/SKILL.md": SECRET });
  project.link("door", "../outside");
  return project;
}

/** No command may open, list or change anything out there. Gives the exit codes. */
function run(project, commands, input) {
  const outside = project.path("../outside");
  const env = { WATCHED: outside, NODE_OPTIONS: `--import=${join(CHECKOUT, "test/support/watch.js")}` };
  const results = commands.map((args) => project.run(args, { env, input }));
  for (const { output } of results) expect(output).not.toContain("internal-error");
  expect(fs.readdirSync(outside).map((name) => [name, project.read(`../outside/${name}`)])).toEqual([
    ["SKILL.md", SECRET],
    ["secret.md", SECRET],
  ]);
  return results.map(({ status }) => status);
}

test("the watch notices a library that is read on purpose", () => {
  expect(run(besideSecret(), ["list --library ../outside"])).toEqual([99]);
});

describe.each([
  ["..", () => "../outside/secret.md"],
  ["backslashes", () => "a\\..\\..\\outside\\secret.md"],
  ["an absolute path", (project) => project.path("../outside/secret.md")],
  ["a link", () => "door/secret.md"],
])("by %s, nothing outside is reached", (_name, pathIn) => {
  test("from a unit of the lock", () => {
    const project = besideSecret();
    const [lock, file] = [project.lock(), pathIn(project)];
    lock.units[file] = { ...lock.units["AGENTS.md#rules"], file, host: "file", base: hash(SECRET.trim()) };
    project.write(LOCK, JSON.stringify({ ...lock, created: { [file]: true } }));
    expect(run(project, ["check", APPLY])).toEqual([2, 2]);
  });

  test.each([
    ["a journal", "state/journal", "keep", 0],
    ["a backup", "backups", "undo", 2],
  ])("from %s", (_what, folder, args, status) => {
    const project = besideSecret();
    const [path, at] = [pathIn(project), `.anamnesis/${folder}/2999-01-01T00-00-00-000Z`];
    const files = [
      { path, after: hash(SECRET) },
      { path: path.replace("secret", "planted"), before: hash("Planted\n") },
      { path: "copy.md", before: hash(SECRET) },
    ];
    project.write(`${at}/run.json`, JSON.stringify({ schemaVersion: "1", command: "update", files }));
    project.write(`${at}/files/door/planted.md.before`, "Planted\n");
    project.link(`${at}/files/copy.md.before`, project.path("../outside/secret.md"));
    expect(run(project, [args])).toEqual([status]);
    expect(project.exists("copy.md")).toBe(false);
  });

  test("from a fragment's source, or the lock's list of them", () => {
    const project = besideSecret();
    const source = pathIn(project).replace(/^(?!\/)/, "../../../");
    const lock = project.lock();
    lock.scopes["."].rules.sources = { [source]: true };
    project.write(LOCK, JSON.stringify(lock));
    project.fragment("rules", "", {
      capabilities: [
        { type: "project_memory", source, region: "rules" },
        { type: "skill", name: "s", source: source.replace(/.secret\.md/, "") },
      ],
    });
    expect(run(project, ["check", APPLY])).toEqual([2, 2]);
  });
});

test("a link in a skill's folder is not followed out", () => {
  const project = besideSecret();
  project.fragment("rules", "", {
    capabilities: [{ type: "skill", name: "s", source: "s" }],
    files: { "s/SKILL.md": "Text\n" },
  });
  project.link(`${FRAGMENT}/s/more`, "../../../../door");
  expect(run(project, [APPLY])).toEqual([2]);
});

test("a fragment's detection does not search through a link", () => {
  const project = besideSecret();
  const any = ["door/*.md", "{door,x}/*.md", "*/secret.md", "../outside/*.md", "{..,x}/outside/*", "{.,x}./outside/*"];
  project.fragment("spy", "Text\n", { detect: { any: any.map((glob) => ({ file_exists: glob })) } });
  expect(run(project, ["status"])).toEqual([0]);
  expect(project.json("status").codes).toEqual([]);
});

test("a hook does not list a linked folder to the agent", () => {
  const project = besideSecret();
  project.link(".anamnesis/ontology", "../door");
  expect(run(project, ["hook"], JSON.stringify({ hook_event_name: "SessionStart" }))).toEqual([0]);
});

test("a linked backup is not pruned, nor a linked journal taken back", () => {
  const project = besideSecret();
  project.agentfile([], { settings: { backup_retention: 1 } });
  for (const path of ["backups/2000-01-01T00-00-00-000Z", "state/journal/2000-01-01T00-00-00-000Z", "state/discarded"])
    project.link(`.anamnesis/${path}`, project.path("../outside"));
  expect(run(project, [APPLY])).toEqual([0]);
});
