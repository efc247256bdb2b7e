import type { Tool } from "../io/generated/agentfile.js";
import { claudeCode } from "./claude-code.js";
import type { Client, Hooks } from "./client.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { geminiCli } from "./gemini-cli.js";
import { opencode } from "./opencode.js";

/** Every client. One that reads another's files comes after that other. */
export const CLIENTS: readonly Client[] = [claudeCode, codex, cursor, copilot, geminiCli, opencode];

export const TOOLS: readonly Tool[] = CLIENTS.map(({ id }) => id);

/** The id under which the lock records a client's entry point. */
export const entryPointId = ({ id }: Client): string => `anamnesis-${id}`;

export type HookClient = Client & { readonly hooks: Hooks };

export const HOOK_CLIENTS: readonly HookClient[] = CLIENTS.filter(
  (client): client is HookClient => client.hooks !== undefined,
);
