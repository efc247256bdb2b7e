import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { LAYER, layer } from "../support/dna.js";
import { APPLY, installed } from "../support/sandbox.js";
import { named } from "../support/schemas.js";

/** The official client, on the server as the bundled fragment registers it. */
async function connected() {
  const project = installed(
    {
      [named("docs")]:
        "summary: Docs\nmatchers: ['*.txt']\nrequirements: {r: It MUST rhyme.}\nverification_bash_command: [touch ran]\n",
      [named("broken")]: "matchers: x\n",
      [LAYER]: JSON.stringify(
        layer("team", {
          roles: { r: { description: "d" } },
          workflow: { name: "w", steps: ["a", "b"].map((id) => ({ id, role: "r", prompt: "{{task}}" })) },
        }),
      ),
      "a.txt": "",
      "d/x.feature.json": "{}",
      "../outside/SKILL.md": "",
    },
    { tools: ["claude-code"] },
  );
  project.link("link.txt", "../outside/SKILL.md");
  project.ok("add anamnesis-mcp");
  project.ok(APPLY);
  const client = new Client({ name: "test", version: "1" });
  const env = { ...project.env, PATH: `${project.bin()}:${project.env.PATH}` };
  await client.connect(
    new StdioClientTransport({
      ...JSON.parse(project.read(".mcp.json")).mcpServers.anamnesis,
      cwd: project.path("d"),
      env,
    }),
  );
  onTestFinished(() => client.close());
  async function call(name, args = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return isError ? { isError, text: content[0].text } : JSON.parse(content[0].text);
  }
  return { project, client, call };
}

test("get_named_schemas gives every named schema's name, summary and matchers, and an error as a broken one's summary", async () => {
  const schemas = await (await connected()).call("get_named_schemas");
  expect(schemas.slice(0, 2)).toEqual([
    {
      name: "broken",
      summary: expect.stringMatching(/^Error: .*deepschema.yml:1:11: `matchers` must be a list/),
      matchers: [],
    },
    { name: "docs", summary: "Docs", matchers: ["*.txt"] },
  ]);
  expect(schemas.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["agentfile", "deepschema", "fragment", "intent_dna", "skill"]),
  );
});

test("an agent reviews, validates and asks for the status, and never leaves the project", async () => {
  const { project, client, call } = await connected();
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "get_named_schemas",
      "get_review_instructions",
      "mark_review_as_passed",
      "validate",
      "status",
    ]),
  );
  expect(project.read(".claude/skills/review/SKILL.md")).toContain("get_review_instructions");

  const [{ review_id, promptFile }] = (await call("get_review_instructions", { files: ["a.txt"] })).reviews;
  expect(project.read(promptFile)).toContain("It MUST rhyme.");
  expect(await call("mark_review_as_passed", { review_id })).toMatchObject({ ok: true });
  expect(await call("get_review_instructions", { files: ["a.txt"] })).toMatchObject({ passed: 1, reviews: [] });

  const { results } = await call("validate", { paths: ["a.txt", "d"] });
  expect(results.map(({ status }) => status)).toEqual(["valid", "invalid"]);
  expect(project.exists("ran")).toBe(false);
  expect((await call("status")).units).toContainEqual(
    expect.objectContaining({ unit: "AGENTS.md#rules", state: "clean" }),
  );

  for (const path of ["../outside/SKILL.md", project.path("../outside"), "link.txt", ".git/config"]) {
    for (const refusal of [
      await call("validate", { paths: [path] }),
      await call("get_review_instructions", { files: [path] }),
    ])
      expect(refusal).toEqual({ isError: true, text: expect.stringContaining("path-unsafe") });
  }
  expect(await call("mark_review_as_passed", { review_id: 5 })).toMatchObject({ isError: true });
});

test("an agent runs a workflow", async () => {
  const { call } = await connected();
  expect(await call("dna_run_start")).toEqual({ isError: true, text: expect.stringContaining("dna-variable-missing") });
  expect((await call("dna_run_start", { variables: { task: "TASK" } })).ready).toMatchObject([
    { step: "a", prompt: expect.stringContaining("TASK") },
  ]);
  expect(await call("dna_run_done", { summary: "Did it" })).toMatchObject({ ok: true });
  expect((await call("dna_run_next")).ready).toMatchObject([{ step: "b" }]);
  await call("dna_run_abort");
  expect((await call("dna_run_status")).run.status).toBe("aborted");
});
