import { text } from "node:stream/consumers";
import { answerHook, type HookOptions } from "../../hooks/runtime.js";
import type { GlobalOptions } from "../report.js";

export type HookFlags = GlobalOptions & HookOptions;

/** It follows the client's protocol, so it prints for itself and always exits 0. */
export async function hook(names: string[], flags: HookFlags): Promise<void> {
  const { stdout, stderr } = await answerHook(process.stdin.isTTY ? "" : await text(process.stdin), names, flags);
  process.stdout.write(stdout);
  process.stderr.write(stderr);
}
