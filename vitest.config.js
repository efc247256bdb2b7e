import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// The suite flushes tens of thousands of small files, which a throttled disk stretches to minutes. So where Linux offers
// a folder in memory from which scripts may run, the scratch repositories go there.
const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8") : "";
const inMemory = /^\S+ \/dev\/shm tmpfs rw(?!\S*noexec)/m.test(mounts) ? { TMPDIR: "/dev/shm" } : {};

export default defineConfig({
  define: { ANAMNESIS_VERSION: JSON.stringify("0.0.0-test") },
  test: {
    include: ["test/**/*.test.ts"],
    reporters: "dot",
    env: inMemory,
    testTimeout: 120_000,
    maxWorkers: availableParallelism(),
    // Each worker keeps its modules and its warm command from one file to the next.
    isolate: false,
  },
});
