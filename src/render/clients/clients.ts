import { claudeCode } from "./claude-code.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";

/** A client that reads another's files comes after it. */
export const CLIENTS: readonly Client[] = [claudeCode, codex, cursor];

/** The files in which the clients keep hooks and servers. */
export const ENTRY_FILES: readonly string[] = [
  ...new Set(CLIENTS.flatMap(({ hooks, servers }) => [hooks.file, servers.file])),
];
