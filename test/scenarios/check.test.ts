import { expect, test } from "vitest";
import { installed, RULES } from "../support/sandbox.js";

test("an edit is drift until it is kept, and a further edit is drift again", () => {
  const project = installed();
  project.edit("AGENTS.md", "- two", "- 2\n- 2b");
  expect(project.run("check")).toMatchObject({
    status: 1,
    output: `AGENTS.md:3  edited  The rules region differs from its fragment (+2 -1, not committed).
  keep it      anamnesis keep AGENTS.md#rules
  discard it   anamnesis restore AGENTS.md#rules
`,
  });
  expect(project.ok("diff")).toContain("-- two\n+- 2\n+- 2b\n");
  expect(project.json("status")).toMatchObject({ status: 0, units: [{ unit: "AGENTS.md#rules", state: "edited" }] });

  project.ok("keep AGENTS.md");
  expect(project.json("check").status).toBe(0);
  expect(project.json("check --strict")).toMatchObject({ status: 1, codes: ["kept"] });
  project.edit("AGENTS.md", "- five", "- 5");
  expect(project.json("check").codes).toEqual(["edited"]);

  project.ok("restore AGENTS.md#rules");
  expect(project.read("AGENTS.md")).toContain(RULES);
  expect(project.backedUp()).toContain("- 2b");
  expect(project.json("check --strict").status).toBe(0);
});

test("text outside the regions is never drift", () => {
  const project = installed();
  project.write("AGENTS.md", `Above\n${project.read("AGENTS.md")}Below\n`);
  expect(project.json("check --strict").findings).toEqual([]);
});

test.each([
  ["missing", (project) => project.remove("AGENTS.md")],
  ["lock-missing", (project) => project.remove(".anamnesis/manifest.lock.json")],
  ["stale", (project) => project.edit(".anamnesis/fragments/rules/text.md", "one", "1")],
  ["stale", (project) => project.agentfile([])],
  ["stale", (project) => project.agentfile(["rules", "prisma"])],
  ["stale", (project) => project.agentfile([{ id: "rules", version: 1, params: { a: 1 } }])],
  ["stale", (project) => project.agentfile(["rules"], { project: { name: "demo", description: "New" } })],
  ["stale", (project) => project.agentfile(["rules"], { settings: { agents_md_path: "AI.md" } })],
])("%s is found, and update mends it (case %#)", (code, change) => {
  const project = installed();
  change(project);
  expect(project.json("check")).toMatchObject({ status: 1, ok: false, codes: [code] });
  project.ok("update --apply");
  project.ok("check");
});

test("what does not affect the output is not stale", () => {
  const project = installed();
  project.agentfile(["rules"], { settings: { backup_retention: 1 }, declined: [{ id: "k8s" }] });
  project.write(".anamnesis/fragments/rules/.DS_Store", "x");
  project.write(".anamnesis/manifest.lock.json", JSON.stringify(project.lock()));
  expect(project.json("check").findings).toEqual([]);
});

test("a kept edit and another branch's update merge in plain git", () => {
  const project = installed();
  project.commit();
  project.git("switch", "--quiet", "--create", "edit");
  project.edit("AGENTS.md", "- two", "- mine");
  project.ok("keep");
  project.commit();
  project.git("switch", "--quiet", "main");
  project.fragment("rules", RULES.replace("- five", "- 5"), { version: 2 });
  project.ok("update --apply");
  project.commit();
  project.git("merge", "--quiet", "--no-edit", "edit");
  expect(project.json("check").findings).toEqual([]);
});

test("a pinned fragment that has moved on is stale, and the hint clears that", () => {
  const project = installed();
  project.agentfile([{ id: "rules", version: 1, pinned: true }]);
  project.ok("update --apply");
  project.fragment("rules", "New\n", { version: 2 });
  project.ok(project.json("check").findings[0].hint.replace("anamnesis ", ""));
  expect(project.json("check").findings).toEqual([]);
});
