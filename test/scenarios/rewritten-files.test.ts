import { describe, expect, test } from "vitest";
import { APPLY, installed, lines, region, RULES, withCapabilities } from "../support/sandbox.js";

const UNIT = "AGENTS.md#rules";
const LOCK = ".anamnesis/manifest.lock.json";
const conflict = (line) => `<<<<<<< ours\n${line}=======\n${line}>>>>>>> theirs\n`;
const NEWER = RULES.replace("- five", "- 5 now");
const mine = (text) => text.replace("- one", "- one, mine");

const strip = (project, markers = /^<!-- \/?anamnesis:region.*\r?\n/gm) => project.edit("AGENTS.md", markers, "");

/** Runs the command that a finding offers under `label`. */
function follow(project, { hint }, label) {
  const offered = hint.split("\n").find((line) => line.startsWith(label));
  project.ok(offered.split("anamnesis ")[1]);
}

describe("a region without its markers", () => {
  test.each(["update --apply", "keep", "restore AGENTS.md", "doctor --fix"])("%s puts them back", (command) => {
    const project = installed();
    project.fragment("style", lines("## Style", "", "```sh", "make fmt", "```"));
    project.ok("add style");
    project.write("AGENTS.md", `${project.read("AGENTS.md")}\n## Ours\n\n- two\n`.replaceAll("\n", "\r\n"));
    const before = project.snapshot();
    strip(project);
    project.ok(command);
    expect(project.snapshot()).toEqual(before);
  });

  test("an edit in it merges with the update, though the blank lines went too", () => {
    const project = installed();
    project.write("AGENTS.md", `# Team notes\n\n${mine(RULES)}\nOur own words.\n`);
    project.fragment("rules", NEWER, { version: 2 });
    expect(project.json("update --apply")).toMatchObject({ codes: ["markers-restored"], actions: { [UNIT]: "merge" } });
    const merged = region("rules", mine(NEWER), "rules@2");
    expect(project.read("AGENTS.md")).toBe(`# Team notes\n\n${merged}\nOur own words.\n`);
  });

  test("check's advice puts them back, with a kept addition inside", () => {
    const project = installed();
    project.edit("AGENTS.md", "- five\n", "- five\n\nA paragraph of ours.\n");
    project.ok("keep");
    project.commit();
    strip(project);
    const { findings } = project.json("check");
    expect(findings).toMatchObject([{ code: "missing", unit: UNIT, line: 4 }]);
    follow(project, findings[0], "put them back");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test.each([
    ["doctor --repair update rules", () => {}],
    ["update --apply", (project) => (project.remove(LOCK), project.remove(".anamnesis/backups"))],
    ["update --apply", (project) => project.edit(LOCK, /^.*"lockVersion".*\n/m, (line) => conflict(line))],
  ])("%s does not double the text, whatever else is wrong", (command, damage) => {
    const project = installed();
    strip(project);
    damage(project);
    project.fragment("rules", NEWER);
    project.ok(command);
    expect(project.read("AGENTS.md")).toBe(`# Team notes\n\n${region("rules", NEWER)}`);
  });

  test("text that only shares its heading is left alone", () => {
    const project = installed();
    const own = lines("## Rules", "", "Be kind.");
    project.write("AGENTS.md", own);
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(`${own}\n${region("rules", RULES)}`);
  });

  test("the text is one's own once its fragment is gone too", () => {
    const project = installed();
    strip(project);
    const text = project.read("AGENTS.md");
    project.agentfile([]);
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(text);
  });
});

describe("a stale copy", () => {
  function updated({ text = NEWER, commits = false, project = installed() } = {}) {
    const old = project.read("AGENTS.md");
    if (commits) project.commit();
    project.fragment("rules", text, { version: 2 });
    project.ok("update --apply");
    if (commits) {
      project.commit();
      project.remove(".anamnesis/backups");
    }
    return { project, old, current: project.read("AGENTS.md") };
  }

  test.each([true, false])("gets the update back and keeps its edit (from git: %s)", (commits) => {
    const { project, old, current } = updated({ commits });
    project.write("AGENTS.md", mine(old));
    follow(project, project.json("check").findings[0], "bring the update back");
    expect(project.read("AGENTS.md")).toBe(mine(current));
    project.ok("check");
  });

  test("is known by its text where the label is new, and doctor refreshes it", () => {
    const { project, current } = updated();
    project.edit("AGENTS.md", NEWER, RULES);
    follow(project, project.json("doctor").findings[0], "bring the update back");
    expect(project.read("AGENTS.md")).toBe(current);
    project.ok("check");
  });

  test("is named by the pre-commit check and by status, and is no edit to remove", () => {
    const { project, old } = updated({ commits: true });
    project.write("AGENTS.md", old);
    project.git("add", "AGENTS.md");
    for (const command of ["check --staged", "status"]) expect(project.run(command).output).toContain("older render");
    project.ok("remove rules");
    expect(project.read("AGENTS.md")).toBe("# Team notes\n");
  });

  test("conflicts where its edit meets the update", () => {
    const { project, old } = updated();
    project.write("AGENTS.md", old.replace("- five", "- V"));
    expect(project.json("update --apply")).toMatchObject({ status: 1, actions: { [UNIT]: "conflict" } });
    expect(project.read("AGENTS.md")).toContain("- V");
    expect(project.json("check").codes).toContain("edited");
    project.ok("update --apply --on-conflict theirs");
    expect(project.read("AGENTS.md")).toContain(NEWER);
  });

  test("gets back an edit that was kept since", () => {
    const { project, old, current } = updated();
    project.write("AGENTS.md", mine(current));
    project.ok("keep");
    project.commit();
    project.write("AGENTS.md", old);
    expect(project.json("update --apply").codes).toEqual(["stale-copy"]);
    expect(project.read("AGENTS.md")).toBe(mine(current));
  });

  test("stays once it is kept, also through a later edit", () => {
    const { project, old } = updated();
    project.write("AGENTS.md", old);
    follow(project, project.json("check").findings[0], "stay on the old text");
    project.ok("check");
    project.commit();
    project.write("AGENTS.md", mine(old));
    expect(project.json("update --apply").codes).not.toContain("stale-copy");
    expect(project.read("AGENTS.md")).toContain(mine(RULES));
  });

  test.each([
    ["rewriting a changed line", NEWER, "- 5 now", "- V"],
    ["deleting a new line", `${RULES}- six\n`, "- six\n", ""],
    ["taking back part of an update", NEWER.replace("- one", "- 1"), "- 1", "- one"],
  ])("%s is an ordinary edit", (_name, text, from, to) => {
    const { project } = updated({ text });
    project.edit("AGENTS.md", from, to);
    const edited = project.read("AGENTS.md");
    expect(project.json("update --apply").codes).not.toContain("stale-copy");
    expect(project.read("AGENTS.md")).toBe(edited);
  });

  test("an edit whose promotion was undone is no older render", () => {
    const project = installed();
    project.edit("AGENTS.md", "- five", "- V");
    project.ok(`promote ${UNIT}`);
    project.ok("undo");
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toContain("- V");
  });

  const FILE = ".claude/skills/tidy/SKILL.md";
  const OTHER_COPY = ".agents/skills/tidy/SKILL.md";

  function updatedSkill(commits = false, text = NEWER) {
    const skill = `---\nname: tidy\ndescription: Tidies.\n---\n\n${RULES}`;
    const project = withCapabilities([{ type: "skill", name: "tidy", source: "tidy" }], { "tidy/SKILL.md": skill });
    const old = project.read(FILE);
    if (commits) project.commit();
    project.edit(".anamnesis/fragments/team/tidy/SKILL.md", RULES, text);
    project.ok(APPLY);
    if (commits) for (const folder of ["backups", "state"]) project.remove(`.anamnesis/${folder}`);
    return { project, old };
  }

  test.each([true, false])("of a whole file gets the update back, and shares its edit (from git: %s)", (commits) => {
    const { project, old } = updatedSkill(commits);
    project.write(FILE, mine(old));
    expect(project.json(APPLY).codes).toContain("stale-copy");
    for (const file of [FILE, OTHER_COPY]) expect(project.read(file)).toContain(mine(NEWER));
  });

  test("of a whole file conflicts where its edit meets the update, and no copy loses anything", () => {
    const { project, old } = updatedSkill(false, NEWER.replace("- one", "- 1"));
    project.write(FILE, old.replace("- five", "- V"));
    expect(project.json(APPLY)).toMatchObject({ status: 1, actions: { [FILE]: "conflict" } });
    expect(project.read(FILE)).toContain("- V");
    expect(project.read(OTHER_COPY)).toContain("- 5 now");
    project.edit(FILE, /^<{7}[^]*^>{7}.*\n/m, "- V now\n");
    project.ok(`keep ${FILE}`);
    for (const file of [FILE, OTHER_COPY])
      expect(project.read(file)).toContain(RULES.replace("- one", "- 1").replace("- five", "- V now"));
    project.ok("check");
  });
});
