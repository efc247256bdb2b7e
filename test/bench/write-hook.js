// Times the write hook with 200 schemas, in a small tree and in a large one. Usage: node test/bench/write-hook.js
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));
const RUNS = 31;
const home = fs.mkdtempSync(join(tmpdir(), "anamnesis-bench-"));
const env = { PATH: process.env.PATH, HOME: home };

function project(files) {
  const cwd = join(home, String(files));
  function write(path, text) {
    fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    fs.writeFileSync(join(cwd, path), text);
  }
  for (let index = 0; index < files; index++) write(`packages/p${index % 500}/${index}.yaml`, "a: 1\n");
  for (let index = 0; index < 200; index++) {
    const manifest = `matchers: ["packages/p${index}/*.yaml"]\njson_schema_path: s.json\nrequirements: {r: It MUST.}\n`;
    write(`.deepwork/schemas/s${index}/deepschema.yml`, manifest);
    write(`.deepwork/schemas/s${index}/s.json`, '{"required": ["port"]}');
  }
  execFileSync("git", ["init", "--quiet"], { cwd, env });
  return { files, cwd, times: [] };
}

function time(cwd) {
  const input = JSON.stringify({
    hook_event_name: "PostToolUse",
    tool_name: "Write",
    cwd,
    tool_input: { file_path: "packages/p7/7.yaml" },
  });
  const start = performance.now();
  const reply = execFileSync(process.execPath, [COMMAND, "hook"], { cwd, env, input, encoding: "utf8" });
  if (!reply.includes("needs the field `port`")) throw new Error(`The hook did not check the file: ${reply}`);
  return performance.now() - start;
}

try {
  const projects = [100, 100_000].map(project);
  for (let run = 0; run < RUNS; run++) for (const { cwd, times } of projects) times.push(time(cwd));
  const medians = projects.map(({ times }) => times.sort((a, b) => a - b)[RUNS >> 1]);
  console.table(
    projects.map(({ files }, index) => ({
      files,
      medianMs: Math.round(medians[index]),
      ratio: (medians[index] / medians[0]).toFixed(2),
    })),
  );
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}
