// Adds, updates and removes a hook and a server in each JSON and TOML file of a folder.
// Usage: node test/bench/entry-files.js FOLDER
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const command = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));
const folder = process.argv[2];
const totals = { runs: 0, failures: 0 };

const hostsFor = (name) =>
  name.endsWith(".toml") ? [".codex/config.toml"] : [".claude/settings.json", ".mcp.json", ".codex/hooks.json"];

const manifest = (version) => ({
  id: "probe",
  version,
  capabilities: [
    { type: "executable_hook", event: "PreToolUse:Bash", source: "probe.sh", timeout: 10 * version },
    { type: "mcp_server", name: "probe", command: "probe", args: [`--v${version}`], env: { KEY: "${KEY}" } },
  ],
});

/** Whether `after` is `before` with bytes put in, and none taken out. */
function holds(after, before) {
  let at = 0;
  for (const byte of after) if (byte === before[at]) at++;
  return at === before.length;
}

for (const sample of fs.readdirSync(folder).filter((name) => /\.(?:jsonc?|toml)$/.test(name))) {
  for (const host of hostsFor(sample)) {
    const root = fs.mkdtempSync(join(tmpdir(), "anamnesis-"));
    const run = (...args) =>
      spawnSync(process.execPath, [command, ...args, "--allow-exec-adapters", "-C", root]).status === 0;
    function write(path, content) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      fs.writeFileSync(join(root, path), content);
    }
    const original = fs.readFileSync(join(folder, sample));
    const current = () => fs.readFileSync(join(root, host));
    write(host, original);
    write("Agentfile", "version: 1\nproject: { name: probe }\ntools: [claude-code, codex]\nfragments: []\n");
    write(".anamnesis/fragments/probe/probe.sh", "true\n");

    write(".anamnesis/fragments/probe/fragment.yaml", JSON.stringify(manifest(1)));
    const adds = run("add", "probe") && current().includes("probe") && holds(current(), original);
    const added = current();
    write(".anamnesis/fragments/probe/fragment.yaml", JSON.stringify(manifest(2)));
    const updates = run("update", "--apply") && !current().equals(added) && holds(current(), original);
    const removes = run("remove", "probe") && current().equals(original);

    totals.runs++;
    if (!(adds && updates && removes)) {
      totals.failures++;
      console.log(`${sample} as ${host}:`, { adds, updates, removes });
    }
    fs.rmSync(root, { recursive: true });
  }
}
console.log(totals);
process.exitCode = totals.failures > 0 ? 1 : 0;
