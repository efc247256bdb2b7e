import { claudeCode } from "./claude-code.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { geminiCli } from "./gemini-cli.js";
import { opencode } from "./opencode.js";

/** A client that reads another's files comes after it. */
export const CLIENTS: readonly Client[] = [claudeCode, codex, cursor, copilot, geminiCli, opencode];

export const HOOK_FILES: readonly string[] = CLIENTS.map(({ hooks }) => hooks.file);

/** The files in which the clients keep hooks and servers. */
export const ENTRY_FILES: readonly string[] = [
  ...new Set([...HOOK_FILES, ...CLIENTS.flatMap(({ servers }) => servers.map(({ file }) => file))]),
];
