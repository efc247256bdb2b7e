import { expect, test } from "vitest";
import { APPLY, SIX_TOOLS } from "../support/sandbox.js";
import { named, withFiles } from "../support/schemas.js";
import { codexCall, converse, patch, timesIn } from "./converse.js";

function contracted() {
  const project = withFiles(
    {
      [named("ports")]: {
        summary: "WORD_SUMMARY",
        matchers: ["*.yaml"],
        json_schema_path: "s.json",
        verification_bash_command: ["printf WORD_%s COMMAND; false"],
      },
      [named("ports", "s.json")]: { required: ["port"] },
    },
    { name: "my project" },
  );
  project.agentfile(["anamnesis-mcp"], { version: 2, tools: SIX_TOOLS });
  project.ok(APPLY);
  return project;
}

test.each([
  ["claude-code", (project) => ({ tool: "Write", input: { file_path: project.path("a.yaml"), content: "a: 1" } })],
  ["codex", () => codexCall("apply_patch", patch("*** Add File: a.yaml", "+a: 1"))],
  ["gemini-cli", () => ({ tool: "write_file", input: { file_path: "a.yaml", content: "a: 1" } })],
])("%s writes a file that breaks its schema, and its next request says so, once", (client, write) => {
  const project = contracted();
  const requests = converse(project, client, { calls: [write(project)] });
  const words = [`DeepSchema at ${named("ports")}`, "needs the field `port`", "WORD_COMMAND"];
  expect(requests.slice(-2).map((request) => words.map((word) => timesIn(request, word)))).toEqual([
    [0, 0, 0],
    [1, 1, 1],
  ]);
});

test.each([
  ["codex", codexCall("mcp__anamnesis__get_named_schemas", {})],
  ["gemini-cli", { tool: "mcp_anamnesis_get_named_schemas", input: {} }],
])("%s calls the anamnesis MCP server", (client, call) => {
  expect(converse(contracted(), client, { calls: [call] }).at(-1)).toContain("WORD_SUMMARY");
});

test("claude-code loads the tools of the anamnesis MCP server", () => {
  const calls = [{ tool: "ToolSearch", input: { query: "select:mcp__anamnesis__get_named_schemas" } }];
  expect(converse(contracted(), "claude-code", { calls }).at(-1)).toContain("Lists the named DeepSchemas");
});
