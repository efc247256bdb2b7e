import { resolve } from "node:path";
import { getOwn, isRecord, valueAt } from "../io/documents/values.js";

export type Payload = Record<string, unknown>;

export interface TouchedFile {
  /** Absolute. */
  readonly path: string;
  /** As the agent wrote it. Where `..` follows a link, the system reads that otherwise than `path` does. */
  readonly written: string;
  readonly action: "read" | "write" | "delete";
}

/** What any client's hook payload comes down to. Events and tools go by Claude Code's names. */
export interface HookEvent {
  readonly name: string;
  readonly cwd: string;
  readonly session: string | undefined;
  /** The subagent that is acting, where the client says. */
  readonly agent: string | undefined;
  readonly tool: string | undefined;
  readonly input: Payload;
  /** For the shell tool. */
  readonly command: string | undefined;
  readonly files: readonly TouchedFile[];
}

export interface HookVerdict {
  /** Why the action must not go ahead, or the agent must not stop. */
  readonly block?: string;
  /** Why the user has to agree first. For a client that cannot ask, the runtime makes it a block. */
  readonly ask?: string;
  /** Text for the model. */
  readonly context?: string;
}

/** How one client talks to its hooks. */
export interface Protocol {
  /** Whether a payload can only be this client's. */
  recognises(payload: Payload): boolean;
  read(payload: Payload): HookEvent;
  /** What to print, as JSON. Undefined is nothing. */
  reply(event: string, verdict: HookVerdict): Payload | undefined;
}

export const findText = (value: unknown, ...keys: string[]): string | undefined =>
  keys.map((key) => valueAt(value, [key])).find((each) => typeof each === "string");

const ACTIONS: Record<string, TouchedFile["action"]> = {
  Read: "read",
  Write: "write",
  Edit: "write",
  MultiEdit: "write",
  NotebookEdit: "write",
  Delete: "delete",
};

/** Reads a payload that has Claude Code's fields. */
export function parseEvent(payload: Payload): HookEvent {
  const cwd = findText(payload, "cwd") ?? process.cwd();
  const tool = findText(payload, "tool_name");
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  const path = findText(input, "file_path", "filePath", "notebook_path", "path");
  const action = getOwn(ACTIONS, tool ?? "");
  return {
    name: findText(payload, "hook_event_name") ?? "",
    cwd,
    session: findText(payload, "session_id"),
    agent: findText(payload, "agent_type"),
    tool,
    input,
    command: tool === "Bash" ? findText(input, "command") : undefined,
    files: path && action ? [{ path: resolve(cwd, path), written: path, action }] : [],
  };
}

/** As `parseEvent`, for a client with names of its own, which `tools` maps to Claude Code's. */
export const parseEventWithTools = (payload: Payload, tools: Record<string, string>): HookEvent =>
  parseEvent({ ...payload, tool_name: getOwn(tools, findText(payload, "tool_name") ?? "") ?? payload.tool_name });

/** For an event that cannot be blocked, where the reason is still worth telling the model. */
export const toContext = ({ block, context }: HookVerdict): string => [block, context].filter(Boolean).join("\n\n");

const TAKES_CONTEXT = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStart",
];

/** Claude Code's replies, with no other key: Codex takes the same, and discards a reply that has one. */
export function formatClaudeReply(hookEventName: string, { block, ask, context }: HookVerdict): Payload | undefined {
  const additionalContext = TAKES_CONTEXT.includes(hookEventName) ? context : undefined;
  if (block !== undefined && hookEventName === "PreToolUse")
    return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: block } };
  if (ask !== undefined && hookEventName === "PreToolUse") {
    const asking = { permissionDecision: "ask", permissionDecisionReason: ask };
    return { hookSpecificOutput: { hookEventName, ...asking, additionalContext } };
  }
  if (block !== undefined && hookEventName === "PermissionRequest")
    return { hookSpecificOutput: { hookEventName, decision: { behavior: "deny", message: block } } };
  const specific = additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : undefined;
  return block === undefined || hookEventName.endsWith("Start")
    ? specific
    : { decision: "block", reason: block, ...specific };
}

const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.*)/s;

/** Every file that a patch names. Inside an update, a line that starts with a space is context. */
export function listPatchedFiles(patch: string, cwd: string): TouchedFile[] {
  const files: TouchedFile[] = [];
  let isUpdating = false;
  for (const line of patch.split("\n")) {
    const header: RegExpExecArray | null = PATCH_HEADER.exec(isUpdating ? line : line.trimStart());
    const verb = header?.[1];
    const name = header?.[2]?.trim();
    if (!name) continue;
    const moved = verb === "Move to" && isUpdating && files.pop();
    if (moved) files.push({ ...moved, action: "delete" });
    files.push({ path: resolve(cwd, name), written: name, action: verb === "Delete File" ? "delete" : "write" });
    isUpdating = verb === "Update File" || verb === "Move to";
  }
  return files;
}
