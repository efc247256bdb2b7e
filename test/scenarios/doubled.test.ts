import { describe, expect, test } from "vitest";
import { installed, lines, region, RULES } from "../support/sandbox.js";

describe("a region that a merge doubled", () => {
  function doubled(first, second, label) {
    const project = installed();
    project.write("AGENTS.md", `${region("rules", first)}\n# Team notes\n\n${region("rules", second, label)}`);
    return project;
  }

  test("becomes one, with the edits of both copies", () => {
    const project = doubled(RULES.replace("one", "ONE"), RULES.replace("five", "FIVE"));
    expect(project.json("check").findings[0].hint).toContain("doctor --fix");
    expect(project.json("doctor --fix").codes).toEqual(["edited"]);
    const both = RULES.replace("one", "ONE").replace("five", "FIVE");
    expect(project.read("AGENTS.md")).toBe(`${region("rules", both)}\n# Team notes\n`);
  });

  test("is mended in its base too", () => {
    const project = doubled(RULES, RULES);
    project.write(".anamnesis/base/AGENTS.md.base", `${region("rules", RULES)}\n${region("rules", RULES)}`);
    project.ok("doctor --fix");
    expect(project.json("check --strict").findings).toEqual([]);
  });

  test.each([
    ["changed one line", RULES.replace("one", "1"), "rules@1"],
    ["are of different versions", RULES.replace("five", "5"), "rules@2"],
  ])("needs a choice where the copies %s", (_how, second, label) => {
    const project = doubled(RULES.replace("one", "ONE"), second, label);
    const before = project.snapshot();
    expect(project.json("doctor --fix").findings[0].hint).toContain("--repair unmark-later");
    expect(project.snapshot()).toEqual(before);
  });
});

describe("an Agentfile entry that a merge doubled", () => {
  const HEAD = lines("version: 2", "tools: [codex]", "project:", "  name: demo");
  const RULES_ENTRY = lines("  - id: rules", "    version: 1");

  test("becomes one, with the fields of both, in every list", () => {
    const project = installed({ "web/index.js": "", "../library/fragments/.keep": "" });
    const library = lines("libraries:", "  - { name: org, dir: ../library }");
    const declined = (day) => lines("  - id: prisma", `    declined_at: "2026-01-0${day}"`);
    const scopes = lines("  scopes:", "    - path: web", "    - path: web", "      extends: .");
    const fragments = `fragments:\n${RULES_ENTRY.repeat(2)}    pinned: true\n${RULES_ENTRY}`;
    project.write(
      "Agentfile",
      `${HEAD}${scopes}${library}${fragments}declined:\n${declined(1)}${declined(2)}${library}`,
    );
    project.ok("doctor --fix");
    expect(project.read("Agentfile")).toBe(
      `${HEAD}${scopes.replace("    - path: web\n", "")}${library}fragments:\n${RULES_ENTRY}    pinned: true\ndeclined:\n${declined(1)}`,
    );
    project.ok("check");
  });

  test("needs a choice where the two disagree", () => {
    const project = installed();
    project.write("Agentfile", `${HEAD}fragments:\n${RULES_ENTRY.replace("1", "2")}${RULES_ENTRY}`);
    const { findings, repaired } = project.json("doctor --fix");
    expect(repaired).toEqual([]);
    expect(findings[0].hint).toContain("doctor --repair prefer-later fragments:rules");
    project.ok("doctor --repair prefer-later fragments:rules");
    project.ok("check");
  });
});
