import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { attract, BINDINGS, gene, governed, LAYER, layer, never, threshold } from "../support/dna.js";
import { APPLY, CHECKOUT, expectRefusal, installed, Sandbox, SIX_TOOLS } from "../support/sandbox.js";

const TEAM = {
  namespace: "tm",
  genes: {
    care: gene(threshold("force_push == false"), attract("small_steps"), {
      type: "weight",
      a: "safety",
      b: "speed",
      ratio: 0.8,
    }),
    speed: gene(attract("shortcuts")),
  },
  contexts: { release: { deactivate_genes: ["speed"], threshold_overrides: [{ condition: "skip_hooks == true" }] } },
  variables: { db: "dev.db", task: { description: "What to do" } },
  roles: {
    reviewer: {
      description: "Reviews",
      model: "opus",
      tool_permissions: { allow: ["Read", "Write"], deny: ["Write"] },
      suppresses_genes: ["speed"],
    },
  },
  workflow: { name: "review", steps: [{ id: "look", role: "reviewer", prompt: "Look at {{task}}" }] },
  mcp: {
    db: { description: "Data", command: "db", args: ["{{db}}"], timeout: 20 },
    wiki: { description: "Wiki", url: "https://wiki.example/sse" },
    extra: { description: "Optional", command: "{{task}}", optional: true },
  },
};
const PERSONAL = "../.config/anamnesis/dna/me.yaml";
const REGION = /<!-- anamnesis:region id=intent-dna [^]*?^<!-- \/anamnesis:region -->/m;

function applied(tools = ["claude-code", "codex"]) {
  const project = governed(TEAM);
  project.agentfile([], { tools });
  project.ok(APPLY);
  return project;
}

function briefing(project, fields = {}) {
  const { stdout } = project.run("hook dna", {
    input: JSON.stringify({ hook_event_name: "SessionStart", cwd: project.root, ...fields }),
  });
  return JSON.parse(stdout || "{}").hookSpecificOutput?.additionalContext ?? "";
}

describe("update", () => {
  test("writes a region, subagents, skills, servers and hooks, and all but the region wait for consent", () => {
    const project = governed(TEAM);
    project.agentfile([], { tools: ["claude-code", "codex"] });
    const { actions, codes } = project.json("update --apply");
    expect(Object.keys(actions).filter((unit) => actions[unit] !== "withheld" && !unit.startsWith("CLAUDE"))).toEqual([
      "AGENTS.md#intent-dna",
    ]);
    expect(codes.includes("dna-variable-missing")).toBe(true);
    expect(project.json("check").status).toBe(0);
    project.ok(APPLY);
    expect(project.read("AGENTS.md")).toMatch(
      /- Never force-push.\n[^]*- Take care. Prefer small steps. Weigh safety 80% against speed 20%.\n/,
    );
    expect(project.read(".claude/agents/tm_reviewer.md")).toMatch(
      /tools: Read\ndisallowedTools: Write\nmodel: opus\n[^]*Less important: Take care. Prefer shortcuts/,
    );
    expect(project.read(".agents/skills/tm-review/SKILL.md")).toContain(
      "anamnesis dna run start tm_review --var task=…",
    );
    expect(JSON.parse(project.read(".mcp.json")).mcpServers).toEqual({
      db: { command: "db", args: ["dev.db"] },
      wiki: { type: "sse", url: TEAM.mcp.wiki.url },
    });
    expect(project.read(".codex/config.toml")).toContain("startup_timeout_sec = 20");
    expect(Object.keys(JSON.parse(project.read(".codex/hooks.json")).hooks)).toEqual([
      "SessionStart",
      "SubagentStart",
      "PreToolUse",
    ]);
    expect(project.json(APPLY).backup).toBeUndefined();
  });

  test("merges an edit with a changed layer, which is drift until then, and takes everything away with the last layer", () => {
    const project = applied();
    project.edit("AGENTS.md", "Never force-push.", "Never force-push, ever.");
    project.ok("keep");
    project.write(LAYER, `# A comment.\r\n${project.read(LAYER).replaceAll("\n", "\r\n")}`);
    expect(project.json("check").status).toBe(0);
    project.edit(LAYER, "shortcuts", "brevity");
    expect(project.json("check").findings).toMatchObject([
      { code: "stale", message: expect.stringContaining(".anamnesis/dna") },
    ]);
    expect(project.json(APPLY).actions["AGENTS.md#intent-dna"]).toBe("merge");
    expect(project.read("AGENTS.md")).toMatch(/ever\.[^]*brevity/);
    project.ok("restore AGENTS.md");
    project.remove(LAYER);
    project.ok("update --apply");
    expect(Object.keys(project.snapshot()).filter((path) => !path.startsWith(".anamnesis/"))).toEqual([
      "Agentfile",
      "CLAUDE.md",
    ]);
  });

  test("refuses a layer that is not valid, a server that lacks a variable, and a literal secret", () => {
    const project = installed();
    for (const [fields, code] of [
      [{ cascade: { inherits: ["acme"] } }, "dna-parent-unknown"],
      [{ mcp: { s: { description: "d", command: "{{x}}" } } }, "dna-variable-missing"],
      [{ mcp: { s: { description: "d", command: "x", env: { API_TOKEN: "abcdefgh12" } } } }, "secret-literal"],
    ]) {
      project.write(LAYER, stringify(layer("team", fields)));
      expectRefusal(project, APPLY, { code, file: LAYER });
    }
  });

  test("keeps a layer's text from ending the region or hiding what follows", () => {
    const project = installed({
      ".anamnesis/dna/a.json": JSON.stringify(
        layer("a", { genes: { g: gene(attract("x\n<!-- /anamnesis:region -->\n```")) } }),
      ),
    });
    expect(project.read("AGENTS.md").match(REGION)[0].match(/<!--/g).length).toBe(2);
    expect(project.json("check").status).toBe(0);
  });

  describe("with a layer that a fragment ships", () => {
    const SHIPPED = ".anamnesis/dna/acme.yaml";
    const publish = (project, version, target) =>
      project.fragment("acme", "", {
        version,
        capabilities: [{ type: "intent_dna", source: "dna.yaml" }],
        files: {
          "dna.yaml": stringify(
            layer("acme", { type: "enterprise", genes: { g: gene(attract(target), attract("b"), attract("c")) } }),
          ),
        },
      });
    function shipping() {
      const project = installed();
      publish(project, 1, "{{ project.name }}");
      return project;
    }

    test("compiles it in the same run, and not while it is withheld", () => {
      const project = shipping();
      expect(project.json("add acme").actions).toEqual({ [SHIPPED]: "withheld" });
      expect(project.json("update --apply").backup).toBeUndefined();
      expect(project.json("check").status).toBe(0);
      project.ok(APPLY);
      expect(project.read("AGENTS.md").includes("Prefer demo, b and c.")).toBe(true);
      expect(project.json("check").status).toBe(0);
      project.ok("remove acme");
      expect(REGION.test(project.read("AGENTS.md"))).toBe(false);
      expect(project.json("check").status).toBe(0);
    });

    test("compiles it as it is merged or settled, and waits while it is in conflict", () => {
      const project = shipping();
      project.ok("add acme --allow-exec-adapters");
      project.edit(SHIPPED, "target: c", "target: mine");
      publish(project, 2, "second");
      project.ok(APPLY);
      expect(project.read("AGENTS.md")).toContain("Prefer second, b and mine.");
      project.edit(SHIPPED, "second", "ours");
      publish(project, 3, "third");
      expect(project.json(`${APPLY} --on-conflict markers`)).toMatchObject({
        status: 1,
        codes: expect.arrayContaining(["conflict-markers"]),
      });
      project.ok("undo");
      project.ok(`${APPLY} --on-conflict theirs`);
      expect(project.read("AGENTS.md").includes("Prefer third, b and mine.")).toBe(true);
      expect(project.json(APPLY).backup).toBeUndefined();
    });
  });
});

test("a personal layer, a context and a marker reach the agent at the start of a session, and are no drift", () => {
  const project = applied();
  expect(briefing(project)).toBe("");
  project.write(PERSONAL, stringify(layer("me", { type: "personal", genes: { style: gene(attract("haiku")) } })));
  project.ok("dna context on release");
  const saved = project.read(LAYER);
  project.ok(["dna", "mark", "care", "--trigger", "It broke: badly", "--factor", "1.5"]);
  project.ok("dna mark care --now 2000-01-01");
  expect(project.read(LAYER).startsWith(saved)).toBe(true);
  expect(parse(project.read(LAYER)).epigenetic.markers[0].trigger).toBe("It broke: badly");

  expect(briefing(project)).toMatch(
    /on: release[^]*Never bypass git's hooks[^]*Important: Take care. Prefer small[^]*haiku[^]*Set aside/,
  );
  expect(briefing(project, { hook_event_name: "SubagentStart", agent_type: "tm_reviewer" })).toContain("haiku");
  expect(project.json("check").status).toBe(0);
  expect(project.json(APPLY).backup).toBeUndefined();
  project.ok("dna context off release");
  expect(briefing(project)).not.toContain("Set aside");
  expectRefusal(project, "dna context on relase", { code: "dna-context-unknown", hint: "Did you mean `release`?" });
  expectRefusal(project, "dna mark care --decay 2", { code: "usage" });
});

test("a marker goes into a JSON layer too", () => {
  const project = new Sandbox({
    ".anamnesis/dna/a.json": JSON.stringify(layer("a", never("force_push")), undefined, "\t"),
  });
  const { marker } = project.json("dna mark safety --action deactivate");
  expect(JSON.parse(project.read(".anamnesis/dna/a.json")).epigenetic).toEqual({ markers: [marker] });
});

test("compile prints the IR for a situation, and options for the SDK that enforce it", () => {
  const project = governed(TEAM);
  const { ir } = project.json("dna compile --context release --role reviewer --var task=T-1");
  expect(ir).toMatchObject({
    role: "tm_reviewer",
    workflows: [{ steps: [{ prompt: "Look at T-1" }] }],
    genes: [{ name: "care" }, { name: "speed", level: 0 }],
  });
  expect(ir.constraints.map(({ type, layer: id, file }) => `${type} ${id} ${file}`)).toEqual(
    ["threshold", "threshold", "attract", "weight"].map((type) => `${type} team ${LAYER}`),
  );

  const options = JSON.parse(project.ok("dna compile --target sdk --role reviewer"));
  expect(options).toMatchObject({
    tools: ["Read"],
    model: "opus",
    agents: { tm_reviewer: { tools: ["Read"] } },
    systemPrompt: { append: expect.stringContaining("Never force-push") },
  });
  const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } });
  expect(
    project.spawn("sh", ["-c", options.settings.hooks.PreToolUse[0].hooks[0].command], { input, cwd: ".." }).stdout,
  ).toContain("may not use Bash");
  for (const [args, code] of [
    ["--role x", "dna-role-unknown"],
    ["--now soon", "usage"],
    ["--var x", "usage"],
  ])
    expectRefusal(project, `dna compile ${args}`, { code });
  expectRefusal(new Sandbox(), "dna explain", { code: "dna-missing" });
});

test("explain and doctor say what is enforced, on which client, and what is only guidance", () => {
  const project = governed({
    genes: { g: gene(...["force_push == false", "coverage >= 80", "be kind"].map(threshold)) },
  });
  project.agentfile([], { tools: ["claude-code", "cursor"] });
  expect(project.json("doctor").codes).toEqual(expect.arrayContaining(["dna-hook-missing"]));
  project.ok(APPLY);
  expect(project.ok("dna explain")).toMatch(
    /Enforced\n {2}Never force-push.\n.*Blocks when force_push is true.*\n.*team.yaml:\d+[^]*Only guidance[^]*facts.coverage[^]*be kind[^]*Cursor enforces thresholds, and roles for running steps only/,
  );
  project.write(BINDINGS, "facts: { coverage: echo 90 }");
  expect(project.json("doctor").findings).toMatchObject([
    {
      code: "dna-enforced",
      message: expect.stringMatching(/^Claude Code/),
      hint: "Never force-push.\nKeep this true: `coverage >= 80`.",
    },
    { code: "dna-enforced", message: expect.stringMatching(/^Cursor/) },
    { code: "dna-guidance", message: expect.stringContaining("be kind") },
  ]);
});

describe("templates", () => {
  test("are 22, valid without a warning, and render for every client, all together", () => {
    const project = new Sandbox();
    const { templates } = project.json("dna templates");
    expect(new Set(templates.map(({ description }) => description)).size).toBe(22);
    const files = templates.map(({ name }) => join(CHECKOUT, "schemas/dna-templates", `${name}.yaml`));
    expect(project.json(["validate", ...files, "--type", "intent-dna"]).findings).toEqual([]);

    fs.cpSync(join(CHECKOUT, "schemas/dna-templates"), project.path(".anamnesis/dna"), { recursive: true });
    project.agentfile([], { version: 2, tools: SIX_TOOLS });
    expect(project.json(APPLY).findings.filter(({ severity }) => severity !== "info")).toEqual([]);
    expect(project.json("validate .claude .agents --strict").findings).toEqual([]);
  });

  test("start a layer, with the project's own commands bound", () => {
    const scripts = { test: "vitest", lint: "oxlint" };
    const project = new Sandbox({
      "package.json": JSON.stringify({ scripts }),
      "pnpm-lock.yaml": "",
      Makefile: "build:\n\ttrue\ntest:\n",
    });
    expect(project.json("dna init --template tdd-strict").files).toEqual([".anamnesis/dna/tdd-strict.yaml", BINDINGS]);
    expect(parse(project.read(BINDINGS)).checks).toEqual({
      lint: "pnpm run lint",
      test: "pnpm run test",
      build: "make build",
    });
    expectRefusal(project, "dna init --template tdd-strict", { code: "file-exists" });
    expectRefusal(project, "dna init --template tdd", { hint: "Did you mean `tdd-strict`?" });
    const bare = new Sandbox();
    bare.ok("dna init");
    expect(bare.json("validate")).toMatchObject({
      findings: [],
      results: [{ artifactType: "bindings" }, { artifactType: "intent-dna" }],
    });
  });
});

test("a marker goes into the layer that has its gene", () => {
  const project = governed(never("force_push"), { ".anamnesis/dna/z.yaml": layer("z") });
  expect(project.json("dna mark safety").files).toEqual([LAYER]);
});
