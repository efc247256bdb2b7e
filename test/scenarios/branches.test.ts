import { describe, expect, test } from "vitest";
import { lines, Sandbox } from "../support/sandbox.js";

const LOCK = ".anamnesis/manifest.lock.json";
const BASE = ".anamnesis/base/AGENTS.md.base";
const textOf = (id) => lines(`## ${id}`, "", ...[1, 2, 3, 4, 5].map((number) => `- ${id} ${number}`));
const FLOW = lines(
  "version: 1",
  "project: { name: demo }",
  "tools: [codex]",
  "fragments: [{ id: a, version: 1 }, { id: b, version: 1 }]",
);

const update =
  (id, line = 1, version = 2) =>
  (project) => {
    project.fragment(id, textOf(id).replace(`- ${id} ${line}`, `- ${id} ${line}, v${version}`), { version });
    project.ok("update --apply");
  };
const keep =
  (id, line, word = "mine") =>
  (project) => {
    project.edit("AGENTS.md", `- ${id} ${line}`, `- ${id} ${line}, ${word}`);
    project.ok("keep");
  };
const run =
  (...commands) =>
  (project) =>
    commands.forEach((command) => project.ok(command));

/** Fragments a and b are installed. main then makes the change `ours`, and the branch `other` makes `theirs`. */
function diverged(ours, theirs, { driver = true, agentfile } = {}) {
  const project = new Sandbox({ "AGENTS.md": "# Team notes\n" });
  for (const id of ["a", "b", "c", "d"]) project.fragment(id, textOf(id));
  if (agentfile) project.write("Agentfile", agentfile);
  else project.agentfile(["a", "b"]);
  project.ok("update --apply");
  project.commit("Start");
  project.git("switch", "--quiet", "--create", "other");
  theirs(project);
  project.commit("Theirs");
  project.git("switch", "--quiet", "main");
  ours(project);
  project.commit("Ours");
  project.ok("git install");
  if (!driver) project.remove(".git/info/attributes");
  return project;
}

/** Runs `expectations` after a merge, a rebase and a cherry-pick in turn. */
function eachWay(project, expectations) {
  const start = project.git("rev-parse", "HEAD");
  for (const way of ["merge", "rebase", "cherry-pick"]) {
    expectations(project.spawn("git", [way, "other"], { env: { GIT_EDITOR: "true" } }), way);
    project.git("reset", "--quiet", "--hard", start);
  }
}

function expectSettled(project, wanted, unwanted = []) {
  expect(project.json("check --rev HEAD")).toMatchObject({ status: 0, codes: [] });
  for (const text of wanted) expect(project.read("AGENTS.md")).toContain(text);
  for (const text of unwanted) expect(project.read("AGENTS.md")).not.toContain(text);
}

function conclude(project, way) {
  project.git("add", "--all");
  const { status, output } = project.spawn("git", [way, "--continue"], { env: { GIT_EDITOR: "true" } });
  expect(status, output).toBe(0);
}

const unmerged = (project) => project.git("diff", "--name-only", "--diff-filter=U").split("\n");

describe("branches merge cleanly and pass check", () => {
  const plain = { driver: false };
  const prose = (project) => project.write("AGENTS.md", `${project.read("AGENTS.md")}\nA closing word.\n`);
  test.each([
    ["in plain git, updating different fragments", update("a"), update("b"), plain, ["a 1, v2", "b 1, v2"]],
    ["in plain git, keeping an edit beside an update", keep("a", 4), update("a"), plain, ["a 1, v2", "a 4, mine"]],
    ["adding different fragments", run("add c"), run("add d"), {}, ["## c", "## d"]],
    ["adding and removing", run("remove b"), run("add c"), {}, ["## a", "## c"], ["## b"]],
    ["removing one each", run("remove a"), run("remove b"), {}, ["# Team notes"], ["## a", "## b"]],
    ["adding beside new prose", prose, run("add c"), {}, ["A closing word.", "## c"]],
    ["keeping two edits of one region", keep("a", 1), keep("a", 4, "yours"), {}, ["a 1, mine", "a 4, yours"]],
    ["in flow style, updating", update("a"), update("b"), { agentfile: FLOW }, ["a 1, v2", "b 1, v2"]],
    [
      "in flow style, adding and removing",
      run("add c"),
      run("add d", "remove a"),
      { agentfile: FLOW },
      ["## c", "## d"],
      ["## a"],
    ],
  ])("%s", (_name, ours, theirs, options, wanted, unwanted) => {
    const project = diverged(ours, theirs, options);
    eachWay(project, ({ status, output }, way) => {
      expect(status, output).toBe(0);
      expectSettled(project, wanted, unwanted);
      if (way === "merge") expect(project.json("update --apply")).not.toHaveProperty("backup");
    });
  });
});

describe("real conflicts stay conflicts", () => {
  test("two edits of one line are marked inside their region, and keep settles them", () => {
    const project = diverged(keep("a", 2), keep("a", 2, "yours"));
    expect(project.spawn("git", ["merge", "other"]).status).toBe(1);
    expect(unmerged(project)).toEqual(["AGENTS.md"]);
    expect(project.json("check").findings).toMatchObject([{ code: "conflict-markers", unit: "AGENTS.md#a" }]);
    project.git("add", "--all");
    expect(project.spawn("git", ["commit", "--no-edit"]).status).toBe(1);
    project.edit("AGENTS.md", /<<<<<<<[^]*a 2, mine[^]*a 2, yours\n>>>>>>>.*/, "- a 2, ours");
    project.ok("keep");
    conclude(project, "merge");
    expectSettled(project, ["a 2, ours"]);
  });

  test("an edit of a region that the other branch removed is still in the file", () => {
    const project = diverged(run("remove b"), keep("b", 2));
    expect(project.spawn("git", ["merge", "other"]).status).toBe(1);
    expect(unmerged(project)).toEqual([LOCK, "AGENTS.md"]);
    expect(project.read("AGENTS.md")).toContain("b 2, mine");
  });

  test("where the installation is gone, git merges by line and leaves markers", () => {
    const project = diverged(run("add c"), run("add d"));
    project.remove(".git/hooks/anamnesis");
    expect(project.spawn("git", ["merge", "other"]).status).toBe(1);
    expect(project.read("AGENTS.md")).toMatch(/<<<<<<< ours\n[^]*## c[^]*## d[^]*>>>>>>> theirs/);
  });
});

describe("without the driver", () => {
  test("update --apply heals a conflicted lock", () => {
    const project = diverged(keep("a", 1), keep("a", 4, "yours"), { driver: false });
    eachWay(project, (_result, way) => {
      expect(unmerged(project)).toEqual([LOCK]);
      expect(project.json("check").findings).toMatchObject([
        { code: "conflict-markers", hint: "anamnesis update --apply" },
      ]);
      expect(project.ok("update --apply")).toContain(`git add ${LOCK}`);
      conclude(project, way);
      expectSettled(project, ["a 1, mine", "a 4, yours"]);
    });
  });

  test("it heals them from the markers alone, once git has been told that they are settled", () => {
    const project = diverged(keep("a", 1), keep("a", 4, "yours"), { driver: false });
    project.spawn("git", ["merge", "other"]);
    project.git("commit", "--all", "--no-edit", "--no-verify");
    project.ok("update --apply");
    project.commit();
    expectSettled(project, ["a 1, mine", "a 4, yours"]);
  });

  test.each([false, true])("two versions of one fragment heal once a person has chosen (driver: %s)", (driver) => {
    const editedAndUpdated = (project) => [keep("a", 4), update("a", 1, 3)].forEach((change) => change(project));
    const project = diverged(update("a"), editedAndUpdated, { driver });
    project.spawn("git", ["merge", "other"]);
    expect(unmerged(project)).toEqual(expect.arrayContaining([BASE, LOCK, "AGENTS.md", "Agentfile"]));
    project.git("checkout", "--theirs", "--", "AGENTS.md", "Agentfile", ".anamnesis/fragments");
    expect(project.json("update --apply")).toMatchObject({ status: 0, actions: { "AGENTS.md#a": "keep" } });
    conclude(project, "merge");
    expectSettled(project, ["a 1, v3", "a 4, mine"]);
    expect(project.read(BASE)).not.toMatch(/mine|<<<<<<<|v2/);
  });

  test("a base that is committed with its markers fails check", () => {
    const project = diverged(run("add c"), run("add d"), { driver: false });
    project.spawn("git", ["merge", "other"]);
    const conflicted = project.read(BASE);
    project.ok("doctor --fix");
    project.write(BASE, conflicted);
    expect(project.json("check").findings).toMatchObject([{ code: "conflict-markers", file: BASE }]);
    project.ok("update --apply");
    conclude(project, "merge");
    expectSettled(project, ["## c", "## d"]);
  });

  test("doctor makes the driver's merge, and says what to stage", () => {
    const project = diverged(run("add c"), run("add d"), { driver: false });
    eachWay(project, (_result, way) => {
      expect(project.json("update --apply").findings[0].hint).toContain("anamnesis doctor");
      expect(project.ok("doctor --fix")).toMatch(/git add .*AGENTS\.md Agentfile/);
      conclude(project, way);
      expectSettled(project, ["## c", "## d"]);
    });
  });

  test("doctor --fix leaves a file that was worked on since git's merge", () => {
    const project = diverged(run("add c"), run("add d"), { driver: false });
    project.spawn("git", ["merge", "other"]);
    project.edit("AGENTS.md", "# Team notes", "# Our notes");
    const { findings } = project.json("doctor --fix");
    expect(findings).toMatchObject([{ file: "AGENTS.md", hint: expect.stringContaining("dropping your changes") }]);
    expect(project.read("AGENTS.md")).toContain("# Our notes");
  });
});

test("once a real conflict is settled by hand, update --apply says all that is to be staged", () => {
  const project = diverged(keep("a", 1), keep("a", 1, "yours"));
  project.spawn("git", ["merge", "other"]);
  expect(project.json("doctor").findings[0].hint).toMatch(/discard every edit[^]*Keep the lines that you want/);
  project.edit("AGENTS.md", /<<<<<<< .*\n(.*\n)[^]*>>>>>>> .*\n/, "$1");
  const [, paths] = /git add (.*)/.exec(project.ok("update --apply"));
  project.git("add", ...paths.split(" "));
  project.git("commit", "--no-edit");
  expect(project.git("status", "--porcelain")).toBe("");
});
