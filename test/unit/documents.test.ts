import fs from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { validateDocument } from "../../dist/index.js";
import { CHECKOUT, lines } from "../support/sandbox.js";

const VALID = { version: 1, project: { name: "demo" }, tools: ["codex"], fragments: [] };
const HEAD = lines("version: 1", "project: { name: demo }", "tools: [codex]");
const judge = (source, type = "agentfile") => validateDocument({ type, source }).findings;
const brief = (findings) => findings.map(({ code, pointer }) => `${code} ${pointer}`);
const scopes = (...list) => ({ project: { name: "demo", scopes: list } });
const entry = (more) => ({ fragments: [{ id: "a", version: 1, ...more }] });

describe("the Agentfile's hard errors", () => {
  test.each([
    [{ version: 3 }, "schema-version-unsupported /version"],
    [{ version: undefined }, "schema-version-missing /version"],
    [{ version: "1" }, "schema-type-mismatch /version"],
    [{ project: {} }, "schema-required-property /project/name"],
    [{ project: { name: " " } }, "schema-constraint-failed /project/name"],
    [{ tools: undefined }, "schema-required-property /tools"],
    [{ tools: [] }, "schema-constraint-failed /tools"],
    [{ tools: ["vim"] }, "schema-constraint-failed /tools/0"],
    [{ tools: "codex" }, "schema-type-mismatch /tools"],
    [entry({ id: undefined }), "schema-required-property /fragments/0/id"],
    [entry({ id: "../a" }), "schema-constraint-failed /fragments/0/id"],
    [entry({ id: "anamnesis-project" }), "fragment-reserved /fragments/0/id"],
    [{ fragments: [1, 2].map((version) => ({ id: "a", version })) }, "fragment-duplicate /fragments/1/id"],
    [entry({ version: 0 }), "schema-constraint-failed /fragments/0/version"],
    [entry({ version: 1.5 }), "schema-type-mismatch /fragments/0/version"],
    [entry({ adapters: { vim: true } }), "schema-unknown-property /fragments/0/adapters/vim"],
    [entry({ source: "x" }), "schema-unknown-property /fragments/0/source"],
    [{ declined: [{}] }, "schema-required-property /declined/0/id"],
    [{ declined: [{ id: "a" }, { id: "a" }] }, "declined-duplicate /declined/1/id"],
    [scopes({ path: "a" }, { path: "./A/" }), "scope-duplicate /project/scopes/1/path"],
    [scopes({ path: "a", extends: "b" }), "scope-extends-unknown /project/scopes/0/extends"],
    [scopes({ path: "a", extends: "a/" }), "scope-extends-self /project/scopes/0/extends"],
    [scopes({ path: ".", extends: "a" }, { path: "a" }), "scope-extends-cycle /project/scopes/0/extends"],
    [scopes({ path: "/etc" }), "path-unsafe /project/scopes/0/path"],
    [scopes({ path: "a\\..\\..\\b" }), "path-unsafe /project/scopes/0/path"],
    [{ settings: { claude_md_path: ".GIT/x.md" } }, "path-unsafe /settings/claude_md_path"],
    [{ settings: { agents_md_path: "run.sh" } }, "schema-constraint-failed /settings/agents_md_path"],
    [{ "a/b": 1 }, "schema-unknown-property /a~1b"],
  ])("%j", (change, expected) => {
    expect(brief(judge(JSON.stringify({ ...VALID, ...change })))).toEqual([expected]);
  });

  test("scopes that extend each other in a ring", () => {
    const ring = scopes({ path: "a", extends: "b" }, { path: "b", extends: "a" });
    expect(judge(JSON.stringify({ ...VALID, ...ring })).map(({ code }) => code)).toEqual([
      "scope-extends-cycle",
      "scope-extends-cycle",
    ]);
  });

  test("params are open", () => {
    expect(judge(JSON.stringify({ ...VALID, ...entry({ params: { anything: [{ at: "all" }] } }) }))).toEqual([]);
  });
});

test("all errors come at once, each with its place and the nearest word, and no rejected value", () => {
  const source = lines(
    "\uFEFFversion: 1",
    "project:",
    "  nmae: hunter2",
    "tools: [codex, claude]",
    "fragments:",
    "  - { id: a, version: hunter2 }",
  );
  const findings = judge(source.replaceAll("\n", "\r\n"));
  expect(findings).toMatchObject([
    { code: "schema-required-property", pointer: "/project/name", line: 2, column: 1 },
    { code: "schema-unknown-property", pointer: "/project/nmae", line: 3, column: 3, hint: "Did you mean `name`?" },
    { code: "schema-constraint-failed", pointer: "/tools/1", line: 4, column: 16, hint: "Did you mean `claude-code`?" },
    { code: "schema-type-mismatch", pointer: "/fragments/0/version", line: 6, column: 23 },
  ]);
  expect(JSON.stringify(findings)).not.toContain("hunter2");
});

describe("the parser's limits", () => {
  const withParams = (params) => `${HEAD}fragments:\n  - id: a\n    version: 1\n    params: ${params}\n`;
  const nested = (levels, inner = "") => `${"[".repeat(levels)}${inner}${"]".repeat(levels)}`;

  test.each([
    ["an empty file", "# nothing\n", "document-object-required"],
    ["a list", "- hunter2\n", "document-object-required"],
    ["a duplicate key", `${HEAD}tools: [hunter2]\n`, "yaml-duplicate-key"],
    ["a custom tag", withParams("!hunter2 {}"), "yaml-unsafe-tag"],
    ["a tab", `${HEAD}fragments:\n\t- hunter2\n`, "yaml-malformed"],
    ["an unclosed quote", withParams('{ a: "hunter2 }'), "yaml-malformed"],
    ["two documents", `${HEAD}---\na: hunter2\n`, "yaml-malformed"],
    ["an alias with no anchor", withParams("{ glob: *hunter2 }"), "yaml-malformed"],
    ["an alias inside its anchor", withParams("&p { self: *p }"), "document-cycle"],
    [
      "an alias bomb",
      withParams(`{ a: &a [x], b: &b [${"*a,".repeat(9)}], c: &c [${"*b,".repeat(9)}], d: [${"*c,".repeat(9)}] }`),
      "yaml-malformed",
    ],
    ["65 levels", withParams(`{ a: ${nested(61)} }`), "document-too-deep"],
    ["65 levels through an alias", withParams(`{ a: &a ${nested(31)}, b: ${nested(30, "*a")} }`), "document-too-deep"],
    ["400,000 levels", withParams(nested(400_000)), "document-too-deep"],
  ])("%s", (_name, source, code) => {
    const findings = judge(source);
    expect(findings[0]).toMatchObject({
      code,
      line: expect.any(Number),
      column: expect.any(Number),
      hint: expect.any(String),
    });
    expect(JSON.stringify(findings)).not.toContain("hunter2");
  });

  test.each([
    ["```yaml\n" + HEAD + "```\n", "code fence"],
    [HEAD.replace("tools: ", "tools:\u00a0"), "no-break"],
    [HEAD.replace(": 1\n", ":\u00a01\n# A comment\n"), "no-break"],
  ])("a pasted file is told its cause: %j", (source, cause) => {
    expect(judge(source)[0].message).toContain(cause);
  });

  test("64 levels, anchors and exactly 1 MiB pass", () => {
    expect(judge(withParams(`{ a: ${nested(60)}, b: &b 1, c: *b }`))).toEqual([]);
    expect(judge(`${HEAD}fragments: []\n#`.padEnd(1024 * 1024, "x"))).toEqual([]);
  });

  test.each([
    ['{\n"a": 1,\n}', "json-malformed", 3],
    ['{\n"a": 1,\n"a": 2}', "json-duplicate-key", 3],
    ["", "json-malformed", 1],
    ['{"schemaVersion":\n1}', "schema-type-mismatch", 2],
    [nested(100_000), "document-too-deep", 1],
  ])("JSON, case %#", (source, code, line) => {
    expect(judge(source, "lock")).toMatchObject([{ code, line }]);
  });
});

describe("a fragment's manifest", () => {
  const manifest = (rest) => brief(judge(JSON.stringify({ id: "a", version: 1, ...rest }), "fragment"));

  test("a union reports the branch that was meant", () => {
    expect(manifest({ capabilities: [{ type: "project_memory", source: "a.md" }] })).toEqual([
      "schema-required-property /capabilities/0/region",
    ]);
    expect(manifest({ capabilities: [{ type: "ontolgy" }] })).toEqual([
      "schema-constraint-failed /capabilities/0/type",
    ]);
    expect(manifest({ requires: [{ id: "b", min: 1 }, 7] })).toEqual([
      "schema-unknown-property /requires/0/min",
      "schema-type-mismatch /requires/1",
    ]);
  });

  test("two capabilities may not write one unit", () => {
    expect(manifest({ capabilities: ["a", "b"].map((source) => ({ type: "ontology", source })) })).toEqual([
      "capability-duplicate /capabilities/1",
    ]);
  });
});

test.each(fs.readdirSync(join(CHECKOUT, "schemas")).filter((name) => name.endsWith(".json")))(
  "%s is plain JSON Schema 2020-12",
  (file) => {
    const validate = new Ajv2020({ strict: true }).compile(
      JSON.parse(fs.readFileSync(join(CHECKOUT, "schemas", file), "utf8")),
    );
    expect(validate([])).toBe(false);
  },
);
