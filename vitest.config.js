import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  define: { ANAMNESIS_VERSION: JSON.stringify("0.0.0-test") },
  test: {
    include: ["test/**/*.test.ts"],
    reporters: "dot",
    testTimeout: 120_000,
    // The workers mostly wait for the command that they started.
    maxWorkers: availableParallelism(),
  },
});
