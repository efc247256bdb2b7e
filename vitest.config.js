import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { ANAMNESIS_VERSION: JSON.stringify("0.0.0-test") },
  test: {
    include: ["test/**/*.test.ts"],
    reporters: "dot",
    testTimeout: 120_000,
    // The workers mostly wait, for the disk or for a command.
    maxWorkers: availableParallelism(),
    // Each worker keeps its modules and its warm command from one file to the next.
    isolate: false,
  },
});
