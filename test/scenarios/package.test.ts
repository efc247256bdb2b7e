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

test("the import rule finds an upward import, an unlisted folder, and engine code in the terminal's", () => {
  const project = new Sandbox({
    "src/engine/a.ts": lines('const b = await import("../policy/b.js");'),
    "src/engine/fine.ts": lines('import { c } from "../units/c.js";'),
    "src/terminal/fine.ts": lines('import type { A } from "../engine/a.js";'),
    "src/terminal/view.ts": lines("import {", "  a,", '} from "../engine/a.js";'),
    "src/units/c.ts": lines('export { a } from "../engine/a.js";'),
    "src/utils/d.ts": "",
  });
  const { status, output } = project.spawn(process.execPath, [join(CHECKOUT, "scripts/import-direction.js")]);
  expect(status).toBe(1);
  expect(output.trim().split("\n").toSorted()).toEqual([
    "engine/a.ts: engine may not import policy, which is above it",
    "terminal/view.ts: terminal may import only types from engine",
    "units/c.ts: units may not import engine, which is above it",
    "utils/d.ts: utils is not listed in scripts/import-direction.js",
  ]);
});
