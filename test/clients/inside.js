// The first process of a namespace that has no network: starts the mock model, runs one client, and prints what happened.
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { startMockModel } from "./mock-model.js";

const { client, modules, root, cwd, prompt, calls } = JSON.parse(fs.readFileSync(0, "utf8"));
const { HOME } = process.env;

const interfaces = execFileSync("ip", ["-o", "link"], { encoding: "utf8" }).trim().split("\n");
if (interfaces.length !== 1) throw new Error("This namespace has more than loopback.");
execFileSync("ip", ["link", "set", "lo", "up"]);
const { url, requests } = await startMockModel(calls);

const CLIENTS = {
  "claude-code"() {
    fs.writeFileSync(
      join(HOME, ".claude.json"),
      JSON.stringify({ projects: { [root]: { hasTrustDialogAccepted: true } } }),
    );
    const switches = [
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
      "DISABLE_TELEMETRY",
      "DISABLE_AUTOUPDATER",
      "DISABLE_ERROR_REPORTING",
    ];
    return {
      program: join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
      args: ["-p", prompt, "--allowedTools", "Write", "Edit", "Bash", "mcp__probe"],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        ...Object.fromEntries(switches.map((name) => [name, "1"])),
      },
    };
  },
  codex() {
    const config = {
      model_provider: "mock",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: { plugins: false, apps: false },
      model_providers: {
        mock: { name: "mock", base_url: `${url}/v1`, env_key: "MOCK_API_KEY", wire_api: "responses" },
      },
      projects: { [root]: { trust_level: "trusted" } },
    };
    fs.mkdirSync(join(HOME, ".codex"));
    fs.writeFileSync(join(HOME, ".codex/config.toml"), stringify(config));
    return {
      program: process.execPath,
      // The hooks are the test's own, and there is nobody to approve them.
      args: [join(modules, "@openai/codex/bin/codex.js"), "exec", "--json", "--dangerously-bypass-hook-trust", prompt],
      env: { CODEX_HOME: join(HOME, ".codex"), MOCK_API_KEY: "dummy" },
    };
  },
  "gemini-cli"() {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    fs.mkdirSync(join(HOME, ".gemini"));
    fs.writeFileSync(join(HOME, ".gemini/settings.json"), JSON.stringify(settings));
    fs.writeFileSync(join(HOME, ".gemini/trustedFolders.json"), JSON.stringify({ [root]: "TRUST_FOLDER" }));
    return {
      program: process.execPath,
      // Otherwise a headless run is offered no tool that writes.
      args: [
        join(modules, "@google/gemini-cli/bundle/gemini.js"),
        "-p",
        prompt,
        "-m",
        "gemini-2.5-pro",
        "--approval-mode",
        "yolo",
      ],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy" },
    };
  },
};

const { program, args, env } = CLIENTS[client]();
execFile(program, args, { cwd, env: { ...process.env, ...env }, timeout: 90_000 }, (failure, stdout, stderr) => {
  const result = { failure: failure?.message, output: stdout + stderr, requests };
  process.stdout.write(JSON.stringify(result), () => process.exit());
}).stdin.end();
