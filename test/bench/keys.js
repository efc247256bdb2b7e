// How long the interactive session takes to answer a key, with 1,000 changes and a 5,000-line diff.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMAND } from "../../scripts/demo-project.js";
import { Terminal } from "../support/terminal.js";

const WORDING = {
  English: (n, verb) => `- Rule ${n}: ${verb} the generated client before you change the schema, and tell the team.`,
  Korean: (n, verb) => `- 규칙 ${n}: 스키마를 바꾸기 전에 생성된 클라이언트를 ${verb} 하고 팀에 알려 주세요.`,
};
const IDS = Array.from({ length: 1000 }, (_id, index) => `f${index}`);

/** The first fragment changes every other line of 5,000. Each tenth of the others conflicts with an edit. */
function project(rule) {
  const root = mkdtempSync(join(tmpdir(), "anamnesis-keys-"));
  function publish(version, verb) {
    for (const id of IDS) {
      const folder = join(root, ".anamnesis/fragments", id);
      const line = (_line, n) => `${rule(`${id}.${n}`, n % 2 === 0 ? verb : "read")}\n`;
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "text.md"), Array.from({ length: id === "f0" ? 5000 : 22 }, line).join(""));
      writeFileSync(
        join(folder, "fragment.yaml"),
        JSON.stringify({ id, version, capabilities: [{ type: "project_memory", source: "text.md", region: id }] }),
      );
    }
  }
  publish(1, "build");
  const fragments = IDS.map((id) => ({ id, version: 1 }));
  writeFileSync(
    join(root, "Agentfile"),
    JSON.stringify({ version: 1, project: { name: "x" }, tools: ["codex"], fragments }),
  );
  execFileSync(process.execPath, [COMMAND, "update", "--apply"], { cwd: root });
  const agents = join(root, "AGENTS.md");
  writeFileSync(agents, readFileSync(agents, "utf8").replace(/f\d*1\.2: /g, "$&please "));
  publish(2, "check");
  return root;
}

/** From sending the key to the first byte of the new frame, which is written at once. */
async function time(terminal, key) {
  await sleep(60);
  const start = performance.now();
  await new Promise((resolve) => {
    const listener = terminal.process.onData(() => resolve(listener.dispose()));
    terminal.process.write(key);
  });
  return performance.now() - start;
}

const results = [];
for (const [text, rule] of Object.entries(WORDING)) {
  const root = project(rule);
  for (const [columns, rows] of [
    [80, 24],
    [200, 50],
  ]) {
    const terminal = new Terminal(process.execPath, [COMMAND, "update", "--apply"], {
      cwd: root,
      env: {},
      columns,
      rows,
    });
    await terminal.shows("q quit");
    const times = [];
    // Onto the long diff, through it, down the list, then deciding and taking back.
    for (const key of `k${" ".repeat(20)}Gbbg${"j".repeat(21)}${"ot1u".repeat(5)}?x`)
      times.push(await time(terminal, key));
    times.push(await time(terminal, "a"));
    const start = performance.now();
    await terminal.shows("will change");
    const summary = performance.now() - start + times.at(-1);
    terminal.close();
    times.sort((a, b) => a - b);
    const at = (share) => Math.round(times[Math.ceil(share * times.length) - 1]);
    results.push({
      text,
      window: `${columns}x${rows}`,
      median: at(0.5),
      p95: at(0.95),
      slowest: at(1),
      summary: Math.round(summary),
    });
  }
  rmSync(root, { recursive: true });
}
console.table(results);
