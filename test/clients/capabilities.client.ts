import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, lines, Sandbox, SIX_TOOLS } from "../support/sandbox.js";
import { codexCall, converse, patch, timesIn } from "./converse.js";

const prompt = (name, word, body, ...fields) =>
  lines("---", `name: ${name}`, `description: ${word}`, ...fields, "---", "", body);

/** A project, in a path with a space, that has one of everything for every client. Each text holds a word of its own. */
function equipped() {
  const project = new Sandbox(
    {
      "src/a.ts": "one\n",
      "web/AGENTS.md": "WORD_NESTED\n",
      "web/b.txt": "",
      "system_graph.yaml": "",
      ".anamnesis/handoff/active.md": "## Next\nWORD_HANDOFF\n",
    },
    { name: "my project" },
  );
  project.fragment("team", "WORD_MEMORY\n", {
    capabilities: [
      { type: "project_memory", source: "text.md", region: "team" },
      { type: "rule", name: "typed", source: "rule.md", globs: ["src/**/*.{ts,tsx}"] },
      { type: "skill", name: "deploy", source: "deploy" },
      { type: "slash_command", name: "ship", source: "ship.md" },
      { type: "subagent", name: "reviewer", source: "reviewer.md" },
      { type: "executable_hook", event: "PostToolUse:Edit|Write", source: "log.sh" },
      { type: "executable_hook", event: "PreToolUse:Bash", source: "guard.sh" },
      {
        type: "mcp_server",
        name: "probe",
        command: "node",
        args: [join(CHECKOUT, "test/clients/probe-server.js"), "${PROBE_ARG}"],
        env: { PROBE_KEY: "key-${TEAM_KEY}" },
      },
    ],
    files: {
      "rule.md": "WORD_RULE\n",
      "deploy/SKILL.md": prompt("deploy", "WORD_SKILL", "Deploy it."),
      "ship.md": lines("---", "description: Ship it", "---", "", "WORD_COMMAND $ARGUMENTS"),
      "reviewer.md": prompt("reviewer", "WORD_AGENT", 'WORD_PROMPT says """so""" \\n', "tools: Read"),
      "log.sh": lines("#!/bin/sh", `grep -o '"file_path":"[^"]*"' >> hooks.log`),
      "guard.sh": lines("#!/bin/sh", "grep -q forbidden || exit 0", "echo WORD_BLOCKED >&2", "exit 2"),
    },
  });
  project.agentfile(["base", "team"], {
    version: 2,
    tools: SIX_TOOLS,
    project: { name: "demo", scopes: [{ path: "web" }] },
  });
  project.ok("update --apply --allow-exec-adapters");
  return project;
}

const env = { PROBE_ARG: "an argument", TEAM_KEY: "from-the-environment" };
const PROBE = "WORD_TOOL an argument key-from-the-environment";
const counts = (request, words) => Object.fromEntries(words.map((word) => [word, timesIn(request, word)]));
const once = (words) => Object.fromEntries(words.map((word) => [word, 1]));
const AT_THE_START = ["WORD_MEMORY", "WORD_SKILL", "WORD_AGENT", "WORD_HANDOFF", "described in system_graph.yaml"];

describe("Claude Code", () => {
  test("gets each text once, a rule and a nested AGENTS.md only when it reads there, and runs each hook once", () => {
    const project = equipped();
    const calls = [
      { tool: "Read", input: { file_path: project.path("src/a.ts") } },
      { tool: "Read", input: { file_path: project.path("web/b.txt") } },
      { tool: "Write", input: { file_path: project.path("new.txt"), content: "x" } },
      { tool: "Bash", input: { command: "cd src && touch forbidden" } },
      // It lists an MCP tool by name, and loads the rest on request.
      { tool: "ToolSearch", input: { query: "select:mcp__probe__ping" } },
    ];
    const requests = converse(project, "claude-code", { calls, env });
    const later = ["WORD_RULE", "WORD_NESTED", "WORD_BLOCKED"];
    expect(counts(requests[0], [...AT_THE_START, ...later])).toEqual({
      ...once(AT_THE_START),
      WORD_RULE: 0,
      WORD_NESTED: 0,
      WORD_BLOCKED: 0,
    });
    expect(counts(requests.at(-1), [...AT_THE_START, ...later, PROBE])).toEqual(
      once([...AT_THE_START, ...later, PROBE]),
    );
    expect(project.read("hooks.log")).toBe(`"file_path":"${project.path("new.txt")}"\n`);
    expect(project.exists("src/forbidden")).toBe(false);
  });

  test("runs the command and the subagent", () => {
    const calls = [
      {
        tool: "Agent",
        input: { subagent_type: "reviewer", description: "Review", prompt: "Look", run_in_background: false },
      },
    ];
    const requests = converse(equipped(), "claude-code", { prompt: "/ship today", calls, env });
    expect(timesIn(requests[0], "WORD_COMMAND today")).toBe(1);
    expect(requests.map((request) => timesIn(request, "WORD_PROMPT")).filter(Boolean)).toEqual([1]);
  });
});

describe("Codex", () => {
  test("gets each text once, and runs each hook once for each file, also from a folder below the root", () => {
    const project = equipped();
    const calls = [
      codexCall("apply_patch", patch("*** Add File: one.txt", "+x", "*** Add File: two.txt", "+y")),
      codexCall("exec_command", { cmd: "touch forbidden" }),
      { tool: "exec", input: "text(JSON.stringify(ALL_TOOLS))" },
    ];
    const requests = converse(project, "codex", { calls, env, cwd: "web" });
    const words = [...AT_THE_START, "WORD_NESTED", ".claude/rules/typed.md"];
    expect(counts(requests[0], [...words, "Ship it"])).toEqual({ ...once(words), "Ship it": 0 });
    expect(counts(requests.at(-1), ["WORD_BLOCKED", PROBE])).toEqual(once(["WORD_BLOCKED", PROBE]));
    expect(project.read("hooks.log")).toBe(
      lines(...["one", "two"].map((name) => `"file_path":"${project.path(`web/${name}.txt`)}"`)),
    );
    expect(project.exists("web/forbidden")).toBe(false);
  });

  test("runs the command and the subagent", () => {
    const namespace = "collaboration";
    const calls = [
      {
        tool: "spawn_agent",
        namespace,
        input: { agent_type: "reviewer", task_name: "review", message: "Look", fork_turns: "none" },
      },
      { tool: "wait_agent", namespace, input: { timeout_ms: 30_000 } },
      codexCall("exec_command", { cmd: "true" }, { by: "WORD_PROMPT" }),
    ];
    const requests = converse(equipped(), "codex", { prompt: "$ship today", calls, env });
    expect(timesIn(requests[0], "WORD_COMMAND")).toBe(1);
    const own = requests.find((request) => request.includes("WORD_PROMPT"));
    expect(timesIn(own, JSON.stringify('WORD_PROMPT says """so""" \\n').slice(1, -1))).toBe(1);
  });

  test("gets a rule's own text where it is the only client", () => {
    const project = equipped();
    project.edit("Agentfile", /tools:[^]*?fragments:/, "tools: [codex]\nfragments:");
    project.ok("update --apply --allow-exec-adapters");
    expect(timesIn(converse(project, "codex", { env })[0], "WORD_RULE")).toBe(1);
  });
});

describe("Gemini CLI", () => {
  test("gets each text once, a nested AGENTS.md only when it reads there, and runs each hook once", () => {
    const project = equipped();
    const calls = [
      { tool: "read_file", input: { file_path: "web/b.txt" } },
      { tool: "write_file", input: { file_path: "new.txt", content: "x" } },
      { tool: "run_shell_command", input: { command: "touch forbidden" } },
    ];
    const requests = converse(project, "gemini-cli", { calls, env });
    const words = ["WORD_MEMORY", "WORD_SKILL", "WORD_HANDOFF", ".claude/rules/typed.md", PROBE];
    expect(counts(requests[0], [...words, "WORD_NESTED"])).toEqual({ ...once(words), WORD_NESTED: 0 });
    const all = [...words, "WORD_NESTED", "WORD_BLOCKED"];
    expect(counts(requests.at(-1), all)).toEqual(once(all));
    expect(project.read("hooks.log")).toBe(`"file_path":"${project.path("new.txt")}"\n`);
    expect(project.exists("forbidden")).toBe(false);
  });

  test("runs the command", () => {
    const project = equipped();
    // With -p, it puts a start-up hook's context before the prompt, which then no longer begins with the command.
    for (const path of [".anamnesis/handoff", "system_graph.yaml"]) project.remove(path);
    const [first] = converse(project, "gemini-cli", { prompt: "/ship today", env });
    expect(timesIn(first, "WORD_COMMAND today")).toBe(1);
  });
});

test.each(["claude-code", "codex", "gemini-cli"])(
  "%s is told, and not blocked, where anamnesis is not installed",
  (client) => {
    const [first] = converse(equipped(), client, { env, hasAnamnesis: false });
    expect(timesIn(first, "anamnesis is not installed")).toBe(1);
  },
);
