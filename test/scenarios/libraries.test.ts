import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { expectRefusal, installed, region, Sandbox } from "../support/sandbox.js";

const UPDATE = "update --apply --library ../library";

/** A project with version 2 of `id` installed from the library. */
function fromLibrary(id = "team") {
  const project = new Sandbox();
  project.publish(id, "Two\n", { version: 2 });
  project.agentfile([{ id, version: 2 }]);
  project.ok(UPDATE);
  return project;
}

function expectNoChange(project, args, code) {
  const before = project.snapshot({ all: true });
  expect(project.json(args)).toMatchObject({ status: 0, findings: [{ code, severity: "warning" }] });
  expect(project.snapshot({ all: true })).toEqual(before);
}

describe("a teammate's older set-up changes nothing", () => {
  test("without the library; and check, keep and restore need none", () => {
    const project = fromLibrary();
    expectNoChange(project, "update --apply", "library-missing");
    project.edit("AGENTS.md", "Two", "Mine");
    for (const args of ["keep", "check", "restore team"]) project.ok(args);
    expect(project.read("AGENTS.md")).toBe(region("team", "Two\n", "team@2"));
  });

  test("with another library's fragment of that id, until it is named", () => {
    const project = fromLibrary("k8s");
    expectNoChange(project, "update --apply", "library-changed");
    project.ok("update k8s --apply");
    expect(project.read("AGENTS.md")).toContain("## Kubernetes");
  });

  test("with a lower version, until it is pinned", () => {
    const project = fromLibrary();
    project.publish("team", "One\n");
    expectNoChange(project, UPDATE, "library-older");
    project.agentfile([{ id: "team", version: 1, pinned: true }]);
    project.ok(UPDATE);
    expect(project.read("AGENTS.md")).toBe(region("team", "One\n"));
  });

  test("with a change that has no version bump, until a project fragment takes its place", () => {
    const project = fromLibrary();
    project.publish("team", "Sneaked in\n", { version: 2 });
    expectNoChange(project, UPDATE, "version-not-bumped");
    project.fragment("team", "Ours\n");
    expect(project.json("check").codes).toEqual(["stale"]);
    project.ok(UPDATE);
    expect(project.read("AGENTS.md")).toBe(region("team", "Ours\n"));
  });

  test("with an older renderer", () => {
    const project = fromLibrary();
    project.edit(".anamnesis/manifest.lock.json", /"renderer": \d+/g, '"renderer": 999');
    project.publish("team", "Three\n", { version: 3 });
    expectNoChange(project, UPDATE, "renderer-newer");
  });

  test("but update does not pass while check would fail", () => {
    const project = fromLibrary();
    project.edit("Agentfile", "- codex", "- cursor");
    expect(project.json("update --apply")).toMatchObject({ status: 1, codes: ["library-missing", "stale"] });
  });
});

test("a version above the library's gets the library's, with a warning", () => {
  const project = new Sandbox();
  project.agentfile([{ id: "prisma", version: 99 }]);
  expect(project.json("update --apply")).toMatchObject({ status: 0, codes: ["version-ahead"] });
  expect(parse(project.read("Agentfile")).fragments[0].version).toBeLessThan(99);
});

test("the project comes first, then each --library in turn, whose base may sit at its top", () => {
  const project = new Sandbox();
  project.fragment("base", "First base\n", { at: "../first/base" });
  project.publish("base", "Second base\n");
  project.publish("a", "Library a\n");
  project.fragment("a", "Project a\n");
  project.agentfile(["base", "a"]);
  project.ok("update --apply --library ../first --library ../library");
  expect(project.read("AGENTS.md")).toBe(`${region("base", "First base\n")}\n${region("a", "Project a\n")}`);
  expect(project.read(".anamnesis/manifest.lock.json")).not.toMatch(/first|\.\.\//);
  expectRefusal(project, "list --library ../library/fragments", { code: "library-invalid" });
  expectRefusal(project, "list --library ../nowhere", { code: "library-invalid" });
});

describe("a pin", () => {
  function pinned() {
    const project = new Sandbox();
    project.publish("team", "Two\n", { version: 2 });
    project.agentfile([{ id: "team", version: 1, pinned: true }]);
    return project;
  }
  const at = "../library/fragments/team/.versions/1";

  test("renders from .versions until --bump-pinned", () => {
    const project = pinned();
    project.publish("team", "One\n", { at });
    expect(project.json(UPDATE).codes).toEqual(["update-available"]);
    expect(project.read("AGENTS.md")).toBe(region("team", "One\n"));
    project.ok(`${UPDATE} --bump-pinned`);
    expect(project.read("AGENTS.md")).toBe(region("team", "Two\n", "team@2"));
    expect(parse(project.read("Agentfile")).fragments).toEqual([{ id: "team", version: 2, pinned: true }]);
  });

  test("needs an archive of the right version", () => {
    const project = pinned();
    expectRefusal(project, UPDATE, { code: "pinned-archive-missing", file: "Agentfile", line: 8 });
    project.publish("team", "One\n", { at, version: 3 });
    expectRefusal(project, UPDATE, { code: "pinned-archive-mismatch" });
  });

  test("on a project fragment stays current when that version is archived", () => {
    const project = new Sandbox();
    project.fragment("team", "One\n");
    project.agentfile([{ id: "team", version: 1, pinned: true }]);
    project.ok("update --apply");
    project.fragment("team", "One\n", { at: ".anamnesis/fragments/team/.versions/1" });
    project.fragment("team", "Two\n", { version: 2 });
    expect(project.json("check").findings).toEqual([]);
  });
});

describe("between fragments", () => {
  test("add brings requirements along, and remove will not strand one", () => {
    const project = installed();
    project.fragment("app", "App\n", { requires: ["lib", { id: "rules", min_version: 1 }] });
    project.fragment("lib", "Lib\n", { requires: ["app"] });
    project.ok("add app");
    expect(parse(project.read("Agentfile")).fragments.map(({ id }) => id)).toEqual(["rules", "lib", "app"]);
    expectRefusal(project, "remove rules", { code: "fragment-requires" });
    project.ok("remove app lib rules");
  });

  test("a minimum version and a conflict are errors", () => {
    const project = installed();
    project.fragment("newer", "x\n", { requires: [{ id: "rules", min_version: 2 }] });
    project.fragment("rival", "x\n", { conflicts: ["rules"] });
    expectRefusal(project, "add newer", { code: "fragment-requires" });
    expectRefusal(project, "add rival", { code: "fragment-conflicts" });
  });

  test("the later one wins a clash, and the earlier one gets the region back", () => {
    const project = installed();
    project.fragment("rival", "Rival\n", {
      capabilities: [{ type: "project_memory", source: "text.md", region: "rules" }],
    });
    expect(project.json("add rival").codes).toEqual(["fragment-clash"]);
    expect(project.read("AGENTS.md")).toBe(`# Team notes\n\n${region("rules", "Rival\n", "rival@1")}`);
    project.agentfile(["rival", "rules"]);
    expect(project.json("check").codes).toEqual(["stale"]);
    project.agentfile(["rules", "rival"]);
    project.ok("remove rival");
    expect(project.read("AGENTS.md")).toContain("- three");
    project.ok("check");
  });

  test("a broken fragment that nobody lists is only a warning", () => {
    const project = installed({ ".anamnesis/fragments/draft/fragment.yaml": "id: other\nversion: 1\n" });
    expect(project.json("update --apply")).toMatchObject({
      status: 0,
      findings: [{ code: "fragment-id-mismatch", severity: "warning" }],
    });
  });
});

describe("detection", () => {
  test.each([
    ["prisma", { "package.json": '{"devDependencies": {"prisma": "6"}}' }, { "package.json": '{"name": "prisma"}' }],
    [
      "nextjs",
      { "package.json": '\uFEFF{"dependencies": {"next": "15"}}' },
      { "package.json": '{"dependencies": {"next-auth": "5"}}' },
    ],
    ["nestjs", { "nest-cli.json": "{}" }, { "nest-cli.json/x": "" }],
    ["k8s", { "k8s/app.yaml": "" }, { k8s: "" }],
    [
      "fastapi",
      { "pyproject.toml": '[project]\ndependencies = ["FastAPI[standard]>=0.1"]' },
      { "pyproject.toml": '[project]\ndescription = "fastapi"\ndependencies = ["fastapi-users"]' },
    ],
    ["fastapi", { "pyproject.toml": '[tool.poetry.dependencies]\nfastapi = "*"' }, { "pyproject.toml": "# fastapi" }],
  ])("%s", (id, matching, other) => {
    expect(new Sandbox(matching, { git: false }).json("init --dry-run").actions).toHaveProperty([`AGENTS.md#${id}`]);
    expect(new Sandbox(other, { git: false }).json("init --dry-run").actions).not.toHaveProperty([`AGENTS.md#${id}`]);
  });

  test("all, any and globs combine, and skip dependencies", () => {
    const project = installed({ "node_modules/x/main.hcl": "", "infra/README": "" });
    project.fragment("tf", "x\n", {
      detect: { all: [{ dir_exists: "infra" }, { any: [{ file_exists: "**/*.hcl" }] }] },
    });
    expect(project.json("status").findings).toEqual([]);
    project.write("infra/prod/main.hcl", "");
    expect(project.json("status").findings).toMatchObject([
      { message: "tf fits this project: infra/ exists, infra/prod/main.hcl exists." },
    ]);
  });
});
