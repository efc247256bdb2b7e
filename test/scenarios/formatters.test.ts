import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, installed, lines, withCapabilities } from "../support/sandbox.js";

const SKILL = ".claude/skills/deploy";
const main = (...body) => lines("---", "name: deploy", "description: Deploy", "---", "", ...body);
const SOURCES = {
  "deploy/SKILL.md": main("```js", "ship( 'now' )", "```", "", "```make", "all:", "\tship", "```"),
  "deploy/scripts/ship.js": "ship( 'now' )\n",
  "deploy/[a] b.json": '{"a":1}\n',
  "ship.md": "Ship it.\n",
};
const CAPABILITIES = [
  { type: "skill", name: "deploy", source: "deploy" },
  { type: "slash_command", name: "ship", source: "ship.md" },
];

const withSkill = (files, sources = {}) =>
  withCapabilities(CAPABILITIES, { ...SOURCES, ...sources }, { files, tools: ["claude-code"] });
const listWarnings = (project) => project.json("doctor").findings.filter(({ code }) => code === "formatter-overlap");

function exclude(project, file) {
  expect(listWarnings(project)).toMatchObject([{ severity: "warning", file }]);
  project.ok(["doctor", "--repair", "exclude", file]);
  expect(listWarnings(project)).toEqual([]);
  return project.read(file);
}

function runPrettier(project) {
  const prettier = join(CHECKOUT, "node_modules/prettier/bin/prettier.cjs");
  expect(project.spawn(process.execPath, [prettier, "--write", "."]).status).toBe(0);
}

describe("Prettier", () => {
  test.each([
    [".prettierrc", "{}"],
    ["prettier.config.mjs", "export default {};"],
    ["package.json", '{ "prettier": {} }'],
    ["package.json", '{ "devDependencies": { "prettier": "^3.0.0" } }'],
    [".pre-commit-config.yaml", lines("repos:", "  - repo: local", "    hooks:", "      - id: prettier")],
  ])("is found in %s: %s", (file, text) => {
    expect(listWarnings(withSkill({ [file]: text }))).toHaveLength(1);
  });

  test("is no concern where it is absent, ignores the files already, or meets only regions", () => {
    expect(listWarnings(withSkill({ "package.json": "{ broken" }))).toEqual([]);
    expect(listWarnings(withSkill({ ".prettierrc": "{}", ".prettierignore": ".claude\n" }))).toEqual([]);
    expect(listWarnings(installed({ ".prettierrc": "{}" }))).toEqual([]);
  });

  test("leaves the managed files alone after the repair, and still formats the user's", () => {
    const project = withSkill({ ".prettierrc": "{}", ".claude/skills/mine/a.js": "a( )\n" });
    project.run("doctor --fix");
    expect(project.exists(".prettierignore")).toBe(false);
    expect(exclude(project, ".prettierignore")).toBe(
      lines(".claude/commands/ship.md", `${SKILL}/`, ".anamnesis/base/"),
    );
    runPrettier(project);
    expect(project.read(`${SKILL}/SKILL.md`)).toBe(SOURCES["deploy/SKILL.md"]);
    expect(project.read(".claude/skills/mine/a.js")).toBe("a();\n");
  });

  test("still formats a user's file inside a managed skill", () => {
    const project = withSkill({ ".prettierrc": "{}" });
    project.write(`${SKILL}/a b.json`, '{"a":1}\n');
    expect(exclude(project, ".prettierignore")).toContain(lines(`${SKILL}/\\[a\\] b.json`, `${SKILL}/scripts/`));
    runPrettier(project);
    expect(project.read(`${SKILL}/[a] b.json`)).toBe('{"a":1}\n');
    expect(project.read(`${SKILL}/a b.json`)).toBe('{ "a": 1 }\n');
  });

  test("the ignore file keeps its lines and their endings", () => {
    const project = withSkill({ ".prettierignore": ".anamnesis\r\n*.md" });
    expect(exclude(project, ".prettierignore")).toBe(`.anamnesis\r\n*.md\r\n${SKILL}/\r\n`);
  });

  test("an ignore file that is not text is not rewritten", () => {
    const project = withSkill({ ".prettierrc": "{}", ".prettierignore": Buffer.from([0xff, 0x0a]) });
    expect(listWarnings(project)).toMatchObject([{ hint: expect.stringMatching(/^Exclude /) }]);
  });
});

describe("other formatters", () => {
  const json = JSON.stringify;

  test.each([
    ["dprint.json", { plugins: ["json-0.19.3.wasm"] }, { excludes: [`${SKILL}/`, ".anamnesis/base/"] }],
    ["biome.json", {}, { files: { includes: ["**", `!${SKILL}`, "!.anamnesis/base"] } }],
    ["biome.json", { files: { ignore: ["dist"] } }, { files: { ignore: ["dist", SKILL, ".anamnesis/base"] } }],
    [".markdownlint-cli2.jsonc", {}, { ignores: [`${SKILL}/**`, ".anamnesis/base/**"] }],
  ])("%s with %j takes the entries in its own form", (file, config, expected) => {
    expect(JSON.parse(exclude(withSkill({ [file]: json(config) }), file))).toEqual({ ...config, ...expected });
  });

  test("markdownlint's entries go into its ignore file, or its options in YAML", () => {
    const plain = withSkill({ ".markdownlint.json": "{}" }, { "deploy/SKILL.md": main("```sh", "$ ship", "```") });
    expect(exclude(plain, ".markdownlintignore")).toBe(lines(`${SKILL}/`, ".anamnesis/base/"));
    const file = ".markdownlint-cli2.yaml";
    expect(exclude(withSkill({ [file]: "fix: true # always\n" }), file)).toContain("fix: true # always\nignores:");
  });

  test.each([
    ["dprint.json", { plugins: ["markdown-0.17.8.wasm"] }],
    ["dprint.json", { plugins: ["json-0.19.3.wasm"], includes: ["src/**"] }],
    ["biome.json", { formatter: { enabled: false } }],
    ["biome.json", { files: { includes: ["src/**"] } }],
    [".markdownlint.json", { MD010: { code_blocks: false } }],
  ])("%s with %j would change no code", (file, config) => {
    expect(listWarnings(withSkill({ [file]: json(config) }))).toEqual([]);
  });

  test.each([
    ["dprint.json", { plugins: ["json-0.19.3.wasm"] }, "/[[]a] b.json"],
    ["biome.json", { files: { ignore: [] } }, "/[[]a] b.json"],
    ["biome.json", {}, "/\\\\[a\\\\] b.json"],
  ])("%s with %j has its own way to escape a bracket", (file, config, expected) => {
    const project = withSkill({ [file]: json(config) });
    project.write(`${SKILL}/mine.json`, "{}\n");
    expect(exclude(project, file)).toContain(expected);
  });

  test("each formatter has one warning", () => {
    const project = withSkill({ ".prettierrc": "{}", "biome.jsonc": "{} // ours\n" });
    expect(listWarnings(project).map(({ file }) => file)).toEqual([".prettierignore", "biome.jsonc"]);
  });
});
