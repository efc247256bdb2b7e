// Times the refusal of input past each limit, under a 256 MB heap. Usage: node test/bench/limits.js
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PAST_LIMITS, SMALL_HEAP, writeFiles } from "../support/limits.js";

const COMMAND = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));

const results = PAST_LIMITS.map(({ name, says, files, args, input }) => {
  const cwd = fs.mkdtempSync(join(tmpdir(), "anamnesis-limits-"));
  writeFiles(cwd, files());
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...SMALL_HEAP }, input: input?.(), timeout: 20_000 };
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args.split(" ")], options);
  const ms = Math.round(performance.now() - start);
  fs.rmSync(cwd, { recursive: true });
  return { name, ms, refused: stdout.includes(says) || stderr.includes(says) };
});
console.table(results);
process.exitCode = Number(results.some(({ refused }) => !refused));
