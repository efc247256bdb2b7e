import { expect, test } from "vitest";
import { findSecret } from "../../src/engine/capabilities/secrets.js";

const LONG = "a1B2".repeat(9);

test.each([
  { env: { ANYTHING: `ghp_${LONG}` } },
  { env: { DB_PASSWORD: "hunter22" } },
  { env: { apiKey: LONG } },
  { env: { API_KEY: `\${API_KEY:-${LONG}}` } },
  { env: { DATABASE_URL: "postgres://app:hunter2@db/app" } },
  { args: ["--api-key", LONG] },
  { args: [`--token=${LONG}`] },
  { args: ["--header", `Authorization: Bearer ${LONG}`] },
  { url: `https://example.com/mcp?api_key=${LONG}` },
  { headers: { Authorization: `Bearer ${LONG}` } },
  { headers: { "X-Key": LONG } },
])("%j looks like a secret", (server) => {
  expect(findSecret({ name: "s", ...server })?.[0]).toBe(Object.keys(server)[0]);
});

test.each([
  {
    env: { API_KEY: "${API_KEY}", MAX_TOKENS: "4096", TOKEN_FILE: "token.txt", USE_AUTH: "false", MONKEY: "capuchin" },
  },
  { env: { GOOGLE_APPLICATION_CREDENTIALS: "./key.json", DATABASE_URL: "postgres://app:${PASSWORD}@db/app" } },
  {
    args: [
      "-y",
      "@scope/task-runner-for-everything@2025.4.8",
      "--no-auth",
      "--port",
      "24282",
      "git+https://example.com/a/b",
    ],
  },
  {
    url: "https://example.com:8443/mcp?team=core",
    headers: { Authorization: "Bearer ${TOKEN}", "X-Team": "core-platform" },
  },
])("%j does not", (server) => {
  expect(findSecret({ name: "s", ...server })).toBeUndefined();
});
