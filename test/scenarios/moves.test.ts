import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLY, installed, lines, RULES, Sandbox, withCapabilities } from "../support/sandbox.js";

const NEXT = RULES.replace("- five", "- five!");
const move = (project, from, to) => fs.renameSync(project.path(from), project.path(to));

function expectSettled(project) {
  expect(project.json("check").findings).toEqual([]);
  const before = project.snapshot();
  project.ok(APPLY);
  expect(project.snapshot()).toEqual(before);
}

describe("a scope's folder", () => {
  const listScopes = (project, paths, rest = {}) => {
    const scopes = paths.map((path) => ({ path, overrides: { fragments: [{ id: "rules", version: 1 }] } }));
    project.agentfile([], { project: { name: "demo", scopes }, tools: ["claude-code", "codex"], ...rest });
  };

  /** Each scope has a kept edit that names it. */
  function monorepo(...paths) {
    const project = new Sandbox(Object.fromEntries(paths.map((path) => [`${path}/index.js`, ""])));
    project.fragment("rules", RULES);
    listScopes(project, paths);
    project.ok(APPLY);
    for (const path of paths) project.edit(`${path}/AGENTS.md`, "- one", `- one in ${path}`);
    project.ok("keep");
    return project;
  }

  test("takes its bases and kept edits along, even into another scope's old name", () => {
    const project = monorepo("a", "b", "stays");
    move(project, "b", "c");
    move(project, "a", "b");
    listScopes(project, ["b", "c", "stays"]);
    expect(project.json("check").codes).toContain("moved");
    project.fragment("rules", NEXT, { version: 2 });
    expect(project.json(APPLY)).toMatchObject({ status: 0, codes: ["moved", "moved"] });
    expect(project.read("b/AGENTS.md")).toMatch(/one in a\n[^]*five!/);
    expect(project.read("c/AGENTS.md")).toMatch(/one in b\n[^]*five!/);
    expect(Object.keys(project.snapshot()).filter((path) => /(?:^|\/)a\//.test(path))).toEqual([]);
    expectSettled(project);
  });

  test("that moved without the Agentfile is named, and doctor follows it", () => {
    const project = monorepo("web", "api");
    listScopes(project, ["web", "api"], { overrides: { files: [{ path: "web/CLAUDE.md", locked: true }] } });
    move(project, "web", "site");
    const before = project.snapshot();
    for (const command of ["check", APPLY, "doctor"]) {
      const { findings, codes } = project.json(command);
      expect(findings.at(-1)).toMatchObject({ code: "moved", hint: expect.stringContaining("doctor --fix") });
      expect(codes).not.toContain("missing");
    }
    expect(project.snapshot()).toEqual(before);
    project.ok("doctor --fix");
    expect(project.read("Agentfile")).not.toContain("web");
    expect(project.read("site/AGENTS.md")).toContain("one in web");
    expectSettled(project);
  });

  test("that was deleted has not moved into another scope", () => {
    const project = monorepo("web", "api");
    project.remove("web");
    expect(project.json("check").codes).not.toContain("moved");
    listScopes(project, ["api"]);
    expect(project.json(APPLY)).toMatchObject({ status: 0, codes: [] });
  });
});

describe.each([
  ["moved by hand", true],
  ["moved by the update", false],
])("a unit that is %s", (_how, byHand) => {
  test("keeps its edit in the new instruction file", () => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- mine");
    project.ok("keep");
    if (byHand) move(project, "AGENTS.md", "RULES.md");
    project.agentfile(["rules"], { settings: { agents_md_path: "RULES.md" } });
    project.fragment("rules", NEXT, { version: 2 });
    expect(project.json(APPLY)).toMatchObject({ status: 0, codes: [] });
    expect(project.read("RULES.md")).toMatch(/mine[^]*five!/);
    expect(project.read(byHand ? "RULES.md" : "AGENTS.md")).toContain("# Team notes");
    expect(project.exists(".anamnesis/base/AGENTS.md.base")).toBe(false);
    expectSettled(project);
  });

  test.each(["old", "new"])("keeps its edit in a renamed skill whose source is in %s/", (source) => {
    const skill = (name, body) => lines("---", `name: ${name}`, "description: Ships", "---", "") + body;
    const project = withCapabilities(
      [{ type: "skill", name: "old", source: "old" }],
      { "old/SKILL.md": skill("old", RULES), "old/notes.md": "Notes.\n" },
      { tools: ["claude-code"] },
    );
    project.edit(".claude/skills/old/SKILL.md", "- one", "- mine");
    project.remove(".claude/skills/old/notes.md");
    project.ok("keep");
    if (byHand) move(project, ".claude/skills/old", ".claude/skills/new");
    project.fragment("team", "", {
      version: 2,
      capabilities: [{ type: "skill", name: "new", source }],
      files: { [`${source}/SKILL.md`]: skill("new", NEXT), [`${source}/notes.md`]: "Notes.\n" },
    });
    expect(project.json("update --apply").codes).toContain("withheld");
    expect(project.read(`.claude/skills/${byHand ? "new" : "old"}/SKILL.md`)).toContain("mine");
    project.ok(APPLY);
    expect(project.read(".claude/skills/new/SKILL.md")).toBe(skill("new", NEXT.replace("- one", "- mine")));
    expect(project.exists(".claude/skills/old/SKILL.md")).toBe(false);
    expect(project.exists(".claude/skills/new/notes.md")).toBe(false);
    expectSettled(project);
  });

  test("conflicts only where both sides changed a line, and loses nothing meanwhile", () => {
    const project = installed();
    project.edit("AGENTS.md", "- one", "- mine");
    if (byHand) move(project, "AGENTS.md", "RULES.md");
    project.agentfile(["rules"], { settings: { agents_md_path: "RULES.md" } });
    project.fragment("rules", NEXT.replace("- one", "- theirs"), { version: 2 });
    expect(project.json(APPLY).codes).toEqual(["conflict"]);
    project.ok("update --apply --on-conflict ours");
    expect(project.read("RULES.md")).toMatch(/mine[^]*five!/);
    expectSettled(project);
  });
});

test("an edit to a server that is dropped does not go to one that is added", () => {
  const server = (name) => [{ type: "mcp_server", name, command: "serve" }];
  const project = withCapabilities(server("db"), {}, { tools: ["claude-code"] });
  project.edit(".mcp.json", '"serve"', '"mine"');
  project.fragment("team", "", { version: 2, capabilities: server("docs") });
  expect(project.json(APPLY).actions).toMatchObject({ ".mcp.json#mcpServers/db": "release" });
  expect(JSON.parse(project.read(".mcp.json")).mcpServers.docs.command).toBe("serve");
});

test.each([
  ["a copy of it, which has the edit", RULES.replace("- one", "- mine"), []],
  ["a skill of the user's own, which conflicts", "Something else.\n", ["conflict"]],
])("a renamed skill finds in its new place %s", (_what, body, errors) => {
  const head = lines("---", "name: new", "description: Ships", "---", "");
  const skill = (name) => [{ type: "skill", name, source: "ship" }];
  const project = withCapabilities(skill("old"), { "ship/SKILL.md": head + RULES }, { tools: ["claude-code"] });
  project.write(".claude/skills/new/SKILL.md", head + body);
  project.fragment("team", "", { version: 2, capabilities: skill("new") });
  expect(project.json(APPLY).codes.filter((code) => code !== "kept")).toEqual(errors);
  expect(project.read(".claude/skills/new/SKILL.md")).toBe(head + body);
});
