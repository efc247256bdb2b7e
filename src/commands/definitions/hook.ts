import type { Command } from "commander";
import type { HookFlags } from "../hook/command.js";
import { withSituation } from "./dna.js";

export function defineHookCommand(program: Command): void {
  const hook = program
    .command("hook")
    .summary("answer a coding agent's hook")
    .description(
      "Reads a client's hook payload on standard input, and answers in that client's own form. Clients call it.",
    )
    .argument("[handler...]", "the built-in handlers to ask (default: all)")
    .option("--client <id>", "who is calling, where the payload does not show it")
    .option("--run <script>", "ask this script, which speaks Claude Code's protocol");
  withSituation(hook).action(async () =>
    (await import("../hook/command.js")).hook(hook.args, hook.optsWithGlobals<HookFlags>()),
  );
}
