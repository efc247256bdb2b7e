import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../dist/index.js";
import { CHECKOUT, installed, lines, RULES, Sandbox } from "../support/sandbox.js";

test("the library exports five functions", () => {
  expect(Object.keys(library).sort()).toEqual([
    "applyPlan",
    "checkProject",
    "mergeText",
    "planUpdate",
    "validateDocument",
  ]);
});

test("a program can plan, apply and check", async () => {
  const project = installed();
  const options = { projectRoot: project.root };
  project.fragment("rules", "New\n");
  expect(await library.checkProject(options)).toMatchObject({ ok: false, findings: [{ code: "stale" }] });
  const plan = await library.planUpdate(options);
  expect(plan).toMatchObject({ ok: true, changes: [{ unit: "AGENTS.md#rules", action: "update" }] });
  expect(project.read("AGENTS.md")).toContain(RULES);
  expect(await library.applyPlan(plan)).toMatchObject({ ok: true, backup: expect.any(String) });
  expect(await library.checkProject(options)).toEqual({ ok: true, findings: [] });
});

test("a plan is not applied over an edit made since", async () => {
  const project = installed();
  project.fragment("rules", "New\n");
  const plan = await library.planUpdate({ projectRoot: project.root });
  project.edit("AGENTS.md", "- one", "- uno");
  expect(await library.applyPlan(plan)).toMatchObject({
    ok: false,
    findings: [{ code: "changed-since-plan", file: "AGENTS.md" }],
  });
  expect(project.read("AGENTS.md")).toContain("- uno");
});

test.each([{ onConflict: "our" }, { library: "../library" }])("planUpdate refuses the option %j", async (option) => {
  const plan = await library.planUpdate({ projectRoot: installed().root, ...option });
  expect(plan).toMatchObject({ ok: false, findings: [{ code: "usage" }] });
});

test("npm start runs in the folder that it was called from", () => {
  const project = installed();
  const { stdout } = project.spawn("npm", ["start", "--silent", "--prefix", CHECKOUT, "--", "status", "--json"]);
  expect(JSON.parse(stdout).units).toMatchObject([{ unit: "AGENTS.md#rules" }]);
});

test("the import rule finds an upward import and a cycle along a row", () => {
  const project = new Sandbox({
    "src/tree/a.ts": lines('const b = await import("../cli/b.js");'),
    "src/hosts/c.ts": lines('import { d } from "../merge/d.js";'),
    "src/merge/d.ts": lines('export { c } from "../hosts/c.js";'),
  });
  const { status, output } = project.spawn(process.execPath, [join(CHECKOUT, "scripts/import-direction.js")]);
  expect([status, output]).toEqual([
    1,
    expect.stringMatching(/tree may not import cli[^]*cycle: hosts -> merge -> hosts/),
  ]);
});
