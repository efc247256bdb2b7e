// Times `check --staged` and `log` on generated repositories. Needs GNU time. Usage: node test/bench/git.js
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));
const home = fs.mkdtempSync(join(tmpdir(), "anamnesis-bench-"));
const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
const env = { PATH: process.env.PATH, HOME: home };

function project(name, files) {
  const cwd = join(home, name);
  fs.mkdirSync(cwd);
  const git = (args, input) =>
    execFileSync("git", [...identity, ...args], { cwd, env, input, encoding: "utf8" }).trim();
  git(["init", "--quiet", "--initial-branch=main"]);
  execFileSync(process.execPath, [COMMAND, "init"], { cwd, env });
  git(["add", "--all"]);
  const blob = git(["hash-object", "-w", "--stdin"], "code\n");
  const paths = Array.from({ length: files }, (_file, index) => `packages/p${index % 500}/src/module-${index}.ts`);
  git(["update-index", "--index-info"], paths.map((path) => `100644 ${blob}\t${path}\n`).join(""));
  git(["commit", "--quiet", "--message", "Start"]);
  git(["update-index", "--add", "--cacheinfo", `100644,${blob},staged.ts`]);
  return { cwd, git, paths };
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

function addHistory({ cwd, git, paths }, commits, every) {
  const agents = fs.readFileSync(join(cwd, "AGENTS.md"), "utf8");
  const stream = Array.from({ length: commits }, (_commit, index) => {
    const [path, text] =
      index % every === 0
        ? ["AGENTS.md", agents.replace("<!-- /anamnesis", `Edit ${index}.\n$&`)]
        : [paths[index % paths.length], `code ${index}\n`];
    const header = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_900_000_000 + index} +0000\n`;
    return `${header}${data(`Change ${index}`)}${index === 0 ? "from refs/heads/main^0\n" : ""}M 100644 inline ${path}\n${data(text)}`;
  });
  git(["fast-import", "--quiet"], stream.join(""));
  git(["gc", "--quiet"]);
}

function measure(label, { cwd }, args, runs) {
  const results = Array.from({ length: runs }, () => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync("time", ["-f", "%M", process.execPath, COMMAND, ...args, "--json"], {
      cwd,
      env,
    });
    if (status !== 0) throw new Error(`${label} failed: ${String(stdout)}`);
    return { ms: performance.now() - start, mb: Number(stderr) / 1024, events: JSON.parse(stdout).events?.length };
  }).sort((a, b) => a.ms - b.ms);
  const { ms, events } = results[runs >> 1];
  return { label, medianMs: Math.round(ms), peakMb: Math.round(Math.max(...results.map(({ mb }) => mb))), events };
}

try {
  const long = project("long", 1000);
  addHistory(long, 10_000, 50);
  console.table([
    measure("check --staged, 100 files", project("small", 100), ["check", "--staged"], 21),
    measure("check --staged, 100,000 files", project("large", 100_000), ["check", "--staged"], 21),
    measure("log, 10,000 commits", long, ["log"], 7),
  ]);
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}
