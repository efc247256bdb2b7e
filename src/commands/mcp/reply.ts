import type { CallToolResult } from "@modelcontextprotocol/server";
import type { StartOptions } from "../../engine/project.js";
import { attempt, isError, Refusal, type Finding } from "../../findings/finding.js";

export interface McpOptions extends StartOptions {
  readonly projectRoot: string;
  /** Whoever starts the server allows this. No tool takes it as an argument. */
  readonly runCommands?: boolean;
}

export const READS = { readOnlyHint: true, openWorldHint: false };

/** What a command prints with `--json`. */
export const report = <T extends { readonly findings: readonly Finding[] }>(fields: T) => ({
  ok: !fields.findings.some(isError),
  ...fields,
});

/** A tool's answer, as JSON. A refusal is the tool's error; a verdict against a file is not. */
export async function reply(run: () => Promise<unknown>): Promise<CallToolResult> {
  const result = await attempt(run);
  const value = result instanceof Refusal ? report({ findings: result.findings }) : result;
  return {
    content: [{ type: "text", text: JSON.stringify(value) }],
    // Where this is absent Gemini CLI makes it from the text, and then refuses it for being a list.
    structuredContent: Array.isArray(value) ? { result: value } : undefined,
    isError: result instanceof Refusal,
  };
}
