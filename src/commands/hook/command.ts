import { readInput } from "../../terminal/io.js";
import { withSituation, type Definition, type GlobalOptions } from "../define.js";
import { answerHook, type HookOptions } from "./runtime.js";

export const defineHook: Definition = (program, define) =>
  define<GlobalOptions & HookOptions>(
    withSituation(
      program
        .command("hook")
        .summary("answer a coding agent's hook")
        .description(
          "Reads a client's hook payload on standard input, and answers in that client's own form. Clients call it.",
        )
        .argument("[handler...]", "the built-in handlers to ask (default: all)")
        .option("--client <id>", "who is calling, where the payload does not show it")
        .option("--run <script>", "ask this script, which speaks Claude Code's protocol"),
    ),
    async (names, flags) => {
      await answerHook(flags.io.stdin.isTTY ? "" : await readInput(flags.io), names, flags);
      return undefined;
    },
  );
