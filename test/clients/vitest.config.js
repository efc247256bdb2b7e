import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/clients/*.client.ts"],
    globalSetup: "test/clients/install.js",
    reporters: "verbose",
    testTimeout: 180_000,
  },
});
