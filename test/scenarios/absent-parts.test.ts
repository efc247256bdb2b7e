import { describe, expect, test } from "vitest";
import { Remote, subscriber } from "../support/remote.js";
import { APPLY, expectRefusal, installed, RULES, Sandbox, withCapabilities } from "../support/sandbox.js";

const LOCK = ".anamnesis/manifest.lock.json";
const UNIT = "AGENTS.md#rules";
const NEWER = RULES.replace("- five", "- 5");
const SKILL = `---\nname: tidy\ndescription: Tidies.\n---\n\n${RULES}`;
const withSkill = () => withCapabilities([{ type: "skill", name: "tidy", source: "tidy" }], { "tidy/SKILL.md": SKILL });

function withKeptEdit() {
  const project = installed();
  project.edit("AGENTS.md", "- one", "- mine");
  project.ok("keep");
  return project;
}

describe("a missing lock", () => {
  test.each([
    ["git's index", (project) => project.commit()],
    ["git's history", (project) => (project.commit(), project.git("rm", "--cached", LOCK))],
    ["the last backup", () => {}],
    ["the bases", (project) => project.remove(".anamnesis/backups")],
  ])("comes back from %s, and a kept edit still merges", (source, prepare) => {
    const project = withKeptEdit();
    prepare(project);
    project.remove(LOCK);
    project.fragment("rules", NEWER, { version: 2 });
    const report = project.json("update --apply");
    expect(report).toMatchObject({ status: 0, codes: ["lock-missing"], actions: { [UNIT]: "merge" } });
    expect(report.findings[0].message).toContain(source);
    expect(project.read("AGENTS.md")).toContain(NEWER.replace("- one", "- mine"));
    project.ok("check");
  });

  test.each(["update --apply", "keep", "add other", "library update"])("%s first puts it back", (command) => {
    const project = withKeptEdit();
    project.fragment("other", "Other\n");
    project.commit();
    project.remove(LOCK);
    project.ok(command);
    project.ok("check");
    expect(project.json("status").units).toContainEqual(expect.objectContaining({ unit: UNIT, state: "kept" }));
  });

  test.each(["git", "bases"])("remove takes a fragment's text away, with a lock from %s", (source) => {
    const project = installed();
    if (source === "git") project.commit();
    project.remove(".anamnesis/backups");
    project.remove(LOCK);
    project.ok("remove rules");
    expect(project.read("AGENTS.md")).toBe("# Team notes\n");
  });

  test("a pin stays where it was, committed or not", () => {
    const remote = new Remote();
    const project = subscriber(remote);
    project.commit();
    remote.release("rules", NEWER, { version: 2 });
    project.ok("library update");
    project.ok("update --apply");
    const lock = project.read(LOCK);
    remote.release("rules", "Later\n", { version: 3 });
    project.remove(LOCK);
    project.ok("update --apply");
    expect(project.read(LOCK)).toBe(lock);

    project.commit();
    project.remove(".anamnesis");
    project.ok("update --apply");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("a rebuilt lock knows an unedited skill, which then takes its update", () => {
    const project = withSkill();
    project.fragment("rules", RULES);
    project.ok("add rules");
    project.remove(".anamnesis/backups");
    project.remove(LOCK);
    project.edit(".anamnesis/fragments/team/tidy/SKILL.md", "- five", "- 5");
    project.ok(APPLY);
    expect(project.read(".claude/skills/tidy/SKILL.md")).toContain("- 5");
  });

  test("a project that starts afresh takes no lock from its past", () => {
    const project = installed();
    project.commit();
    for (const path of [LOCK, ".anamnesis/base", "AGENTS.md"]) project.remove(path);
    project.commit();
    expect(project.json("update --apply")).toMatchObject({ codes: [], actions: { [UNIT]: "create" } });
  });
});

describe("a sparse checkout", () => {
  function cloneSparsely(...patterns) {
    const origin = withSkill();
    origin.fragment("rules", RULES);
    for (const scope of ["apps/api", "apps/web"]) {
      origin.write(`${scope}/index.js`, "");
      origin.ok(`add rules --scope ${scope}`);
    }
    origin.edit("apps/web/AGENTS.md", "- one", "- mine");
    origin.ok("keep");
    origin.commit();
    const project = new Sandbox({}, { git: false });
    project.git("clone", "--quiet", "--sparse", origin.root, ".");
    project.git("sparse-checkout", "set", ...patterns);
    return project;
  }

  function expectHintToMend(project, command) {
    const { findings } = expectRefusal(project, command, { code: "outside-checkout" }, 3);
    expect(project.spawn("sh", ["-c", /git .*/.exec(findings[0].hint)?.[0] ?? "false"]).status).toBe(0);
    project.ok(command);
    project.commit();
    project.git("sparse-checkout", "disable");
    project.ok("check");
  }

  test.each([["apps/api"], ["--sparse-index", "apps/api", ".anamnesis"]])("%s: nothing counts as deleted", (...set) => {
    const project = cloneSparsely(...set);
    for (const command of ["check", "check --staged", "status", APPLY, "keep", "doctor --fix"])
      expect(project.json(command), command).toMatchObject({ status: 0, codes: [] });
    expect(project.git("status", "--porcelain")).toBe("");
    expect(project.exists("apps/web")).toBe(false);
  });

  test("an edit inside it is kept, and the lock still has the rest", () => {
    const project = cloneSparsely("apps/api", ".anamnesis");
    project.edit("apps/api/AGENTS.md", "- two", "- ours");
    project.ok("keep");
    project.commit();
    project.git("sparse-checkout", "disable");
    project.ok("check");
    expect(project.json("check --strict").codes).toEqual(["kept", "kept"]);
  });

  test("a file inside it that is deleted is still missing", () => {
    const project = cloneSparsely("apps/api");
    project.remove("apps/api/AGENTS.md");
    expect(project.json("check").findings).toMatchObject([{ code: "missing", file: "apps/api/AGENTS.md" }]);
  });

  test.each([
    ["keep", ["apps/api"]],
    ["restore apps/web/AGENTS.md", ["apps/api", ".anamnesis"]],
    ["remove team", ["apps/api"]],
    ["remove rules", ["--no-cone", "/Agentfile", "/apps/api/"]],
  ])("%s is refused where it would write outside, with the command that lets it", (command, patterns) => {
    const project = cloneSparsely(...patterns);
    if (command === "keep") project.edit("apps/api/AGENTS.md", "- two", "- ours");
    expectHintToMend(project, command);
  });
});

test("a folder that a deeper .gitignore brings back is searched", () => {
  const project = installed({ "packages/lib/src/AGENTS.md": "Hello\n" }, { tools: ["claude-code"] });
  project.write(".gitignore", "lib/\n");
  expect(project.json("doctor").codes).not.toContain("agents-md-hidden");
  project.write("packages/.gitignore", "!lib/\n");
  expect(project.json("doctor").codes).toContain("agents-md-hidden");
});
