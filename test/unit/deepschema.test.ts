import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { runSchemaCommands } from "../../src/contracts/deepschema/conformance.js";
import { compileGlob } from "../../src/contracts/deepschema/globs.js";
import { onlyRestates } from "../../src/contracts/deepschema/requirements.js";
import { openSchemas } from "../../src/contracts/deepschema/schemas.js";
import { workTree } from "../../src/io/tree/work-tree.js";
import { named, withFiles } from "../support/schemas.js";

afterEach(() => vi.useRealTimers());

test.each([
  ["*.md", ".x.md", true],
  ["*.md", "d/x.md", false],
  ["**/*.md", "x.md", true],
  ["**/*.md", ".g/x.md", true],
  ["src/**", "src/a/b", true],
  ["src/**", "src", false],
  ["a/**/b", "a/b", true],
  ["**.md", "d/x.md", true],
  ["?.md", "😀.md", true],
  ["a?b", "a/b", false],
  ["*.{a,b}", "x.a", false],
  ["[id].ts", "[id].ts", true],
  ["[ab].ts", "a.ts", false],
  ["./a", "a", false],
  ["docs/", "docs/a", false],
  ["*.MD", "a.md", false],
  ["caf\u00e9/*", "cafe\u0301/a\nb", true],
])("the matcher %s matches %j: %s", (glob, path, expected) => {
  expect(compileGlob(glob)(path)).toBe(expected);
});

test("the schemas for one file are found by listing the schema folders alone", async () => {
  const project = withFiles({ [named("a")]: { matchers: ["**"] }, "d/.deepschema.x.yml": "", "d/e/f": "" });
  const tree = workTree(project.root);
  const [list, children] = [vi.spyOn(tree, "list"), vi.spyOn(tree, "children")];
  const { schemas } = await (await openSchemas(tree, project.root)).findApplicable("d/x");
  expect(schemas.map(({ name }) => name)).toEqual(["a", "x"]);
  expect(list.mock.calls).toEqual([[".deepwork/schemas"]]);
  expect(children.mock.calls).toEqual([]);
});

const isRunning = (pid) => fs.existsSync(`/proc/${pid}`) && !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));

async function commandsOf(command) {
  const project = withFiles({ ".deepschema.x.yml": { verification_bash_command: [command] } });
  const [schema] = (await (await openSchemas(workTree(project.root), project.root)).findApplicable("x")).schemas;
  return { project, run: () => runSchemaCommands(schema, project.root, "x", project.path("x")) };
}

test("a command is ended after 30 seconds, with all that it started", async () => {
  const { project, run } = await commandsOf("trap '' TERM; sleep 600 & echo $! > tmp; mv tmp pid; wait");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const findings = run();
  while (!project.exists("pid")) await sleep(5);
  vi.advanceTimersByTime(29_999);
  await sleep(20);
  expect(isRunning(project.read("pid").trim())).toBe(true);
  vi.advanceTimersByTime(1);
  expect(await findings).toMatchObject([{ code: "command-timeout", message: expect.stringContaining("30 seconds") }]);
  vi.useRealTimers();
  await expect.poll(() => isRunning(project.read("pid").trim())).toBe(false);
});

test("a command that leaves a process behind is not waited for", async () => {
  const { run } = await commandsOf("sleep 600 &");
  expect(await run()).toEqual([]);
});

const SCHEMA = {
  type: "object",
  required: ["name"],
  properties: {
    name: { type: "string" },
    env: { enum: ["dev", "prod"] },
    port: { type: "integer", minimum: 1, maximum: 65535 },
  },
};

test.each([
  ["The file MUST be valid JSON.", true],
  ["The `name` field MUST be present.", true],
  ["The file MUST have a name, which MUST be a string.", true],
  ['env MUST be one of "dev" or "prod".', true],
  ["port MUST be an integer between 1 and 65535.", true],
  ["port MUST be present.", false],
  ["port MUST be at least 1024.", false],
  ["env MUST NOT be prod.", false],
  ["env MUST be prod.", false],
  ["name MUST say what the service does.", false],
  ["If env is prod, port MUST be present.", false],
  ["파일은 MUST 설명을 담는다.", false],
])("%s only restates the JSON Schema: %s", (requirement, expected) => {
  expect(onlyRestates(requirement, SCHEMA)).toBe(expected);
});
