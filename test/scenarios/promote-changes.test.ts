import { describe, expect, test } from "vitest";
import { Remote, subscriber } from "../support/remote.js";
import { APPLY, expectRefusal, lines, RULES, withCapabilities } from "../support/sandbox.js";

const ALLOW = "--allow-exec-adapters";
const SKILL = {
  capabilities: [{ type: "skill", name: "ship", source: "ship" }],
  files: {
    "ship/SKILL.md": lines("---", "name: ship", "description: Ships", "---", "") + RULES,
    "ship/old.md": "Old.\n",
  },
};

function changeSkill(project, folder) {
  project.edit(`${folder}/SKILL.md`, "- one", "- mine");
  project.write(`${folder}/docs/new.md`, "New.\n");
  project.remove(`${folder}/old.md`);
}

describe("a managed skill's folder", () => {
  test.each([false, true])("gives every client its edits, new files and deletions (kept first: %s)", (isKept) => {
    const project = withCapabilities(SKILL.capabilities, SKILL.files, { files: { ".gitignore": ".env\n" } });
    expectRefusal(project, "promote .claude/skills/ship", { code: "promote-unfit" });
    changeSkill(project, ".claude/skills/ship");
    project.write(".claude/skills/ship/.env", "TOKEN=1\n");
    if (isKept) project.ok("keep");
    expect(project.json(`promote .claude/skills/ship ${ALLOW}`)).toMatchObject({ status: 0, fragment: { version: 2 } });
    for (const folder of [".agents/skills/ship", ".anamnesis/fragments/team/ship"]) {
      expect(project.read(`${folder}/SKILL.md`)).toContain("- mine");
      expect(project.read(`${folder}/docs/new.md`)).toBe("New.\n");
      expect([`${folder}/old.md`, `${folder}/.env`].filter((path) => project.exists(path))).toEqual([]);
    }
    expect(project.json("check --strict").findings).toEqual([]);
  });

  test("can give one new file alone", () => {
    const project = withCapabilities(SKILL.capabilities, SKILL.files);
    for (const name of ["a", "b"]) project.write(`.claude/skills/ship/${name}.md`, "New.\n");
    project.ok(`promote .claude/skills/ship/a.md ${ALLOW}`);
    expect(["a", "b"].filter((name) => project.exists(`.anamnesis/fragments/team/ship/${name}.md`))).toEqual(["a"]);
  });
});

describe("an edit that is sent to a checkout of a listed library", () => {
  test("holds while the library lacks it, and the library's updates go on arriving", () => {
    const remote = new Remote();
    const project = subscriber(remote);
    project.git("clone", "--quiet", remote.url, "../checkout");
    for (const word of ["one", "two"]) {
      project.edit("AGENTS.md", `- ${word}`, `- my ${word}`);
      project.ok("promote AGENTS.md#rules --to ../checkout");
    }
    const mine = RULES.replace("- one", "- my one").replace("- two", "- my two");
    expect(project.read("../checkout/fragments/rules/text.md")).toBe(mine);
    expectRefusal(project, "promote AGENTS.md#rules --to ../checkout", { code: "promote-unfit" });
    project.ok("check");
    project.ok("update rules --apply");

    // Somebody else's version 2 comes first.
    for (const [version, text] of [
      [2, RULES],
      [3, mine],
    ]) {
      remote.release("rules", text.replace("- five", `- five, ${version}`), { version });
      project.ok("library update");
      project.ok("update --apply");
      expect(project.read("AGENTS.md")).toContain(mine.replace("- five", `- five, ${version}`));
    }
    project.ok("check --strict");
  });

  test("may be a skill's folder", () => {
    const remote = new Remote();
    remote.release("rules", "", SKILL);
    const project = subscriber(remote);
    project.ok(APPLY);
    changeSkill(project, ".agents/skills/ship");
    project.ok(["promote", ".agents/skills/ship", "--to", remote.root, ALLOW]);
    project.ok(APPLY);
    expect(project.exists(".agents/skills/ship/old.md")).toBe(false);
    remote.commit();
    project.ok("library update");
    project.ok(APPLY);
    expect(project.read(".agents/skills/ship/docs/new.md")).toBe("New.\n");
    project.ok("check --strict");
  });
});
