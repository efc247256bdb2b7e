import type { CallToolResult } from "@modelcontextprotocol/server";
import type { StartOptions } from "../../engine/project.js";
import { attempt, isError, Refusal, type Finding } from "../../findings/finding.js";

export interface McpOptions extends StartOptions {
  readonly projectRoot: string;
  /** Whoever starts the server allows this. No tool takes it as an argument. */
  readonly runCommands?: boolean;
}

export const READS = { readOnlyHint: true, openWorldHint: false };

/** A tool's answer: a list, or what a command prints with `--json`. Only a refusal is the tool's error, not a verdict. */
export async function reply(run: () => Promise<{ findings: readonly Finding[] } | unknown[]>): Promise<CallToolResult> {
  const result = await attempt(run);
  const fields = result instanceof Refusal ? { findings: result.findings } : result;
  const value = Array.isArray(fields) ? fields : { ok: !fields.findings.some(isError), ...fields };
  return {
    content: [{ type: "text", text: JSON.stringify(value) }],
    // Where this is absent Gemini CLI makes it from the text, and then refuses it for being a list.
    structuredContent: Array.isArray(value) ? { result: value } : undefined,
    isError: result instanceof Refusal,
  };
}
