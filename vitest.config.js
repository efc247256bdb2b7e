import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    reporters: "dot",
    testTimeout: 120_000,
    // The workers mostly wait for the command that they started.
    maxWorkers: availableParallelism(),
  },
});
