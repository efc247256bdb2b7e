import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// The suite flushes tens of thousands of small files, which a throttled disk stretches to minutes. So where Linux offers
// a folder in memory from which scripts may run, the scratch repositories go there.
const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8") : "";
const inMemory = /^\S+ \/dev\/shm tmpfs rw(?!\S*noexec)/m.test(mounts) ? { TMPDIR: "/dev/shm" } : {};

/** Most scenarios call `main`. These run a second time with a process for each command, as users start it. */
const AS_PROCESSES = ["test/released/*.test.ts", "test/scenarios/{agent-hooks,check,undo,updates}.test.ts"];

export default defineConfig({
  define: { ANAMNESIS_VERSION: JSON.stringify("0.0.0-test") },
  test: {
    reporters: "dot",
    env: inMemory,
    testTimeout: 120_000,
    maxWorkers: availableParallelism(),
    // Each worker keeps its modules and the loaded command from one file to the next.
    isolate: false,
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.ts"] } },
      { extends: true, test: { name: "processes", include: AS_PROCESSES, env: { REAL_PROCESSES: "1" } } },
    ],
  },
});
