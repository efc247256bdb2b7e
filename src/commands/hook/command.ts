import { standardInput } from "../../terminal/input.js";
import type { GlobalOptions } from "../../terminal/report.js";
import { answerHook, type HookOptions } from "./runtime.js";

export type HookFlags = GlobalOptions & HookOptions;

/** It follows the client's protocol, so it prints for itself and always exits 0. */
export async function hook(names: string[], flags: HookFlags): Promise<void> {
  const { stdout, stderr } = await answerHook(process.stdin.isTTY ? "" : await standardInput(), names, flags);
  process.stdout.write(stdout);
  process.stderr.write(stderr);
}
