import { Option, type Command } from "commander";
import type { FragmentFlags } from "../add-remove/command.js";
import { allowExec, examples, repeated, type Define } from "../define.js";
import type { PromoteFlags } from "../promote/command.js";

export function defineFragmentCommands(program: Command, define: Define): void {
  define<FragmentFlags>(
    program
      .command("add")
      .description("add fragments, and what they require")
      .argument("<id...>", "fragment ids")
      .option("--param <name=value>", "set a parameter, also of a fragment that is listed (repeatable)", repeated)
      .option("--scope <path>", "add them to this folder's scope")
      .addOption(allowExec())
      .addHelpText("after", examples("add prisma --param schema_path=db/schema.prisma", "add nextjs --scope apps/web")),
    async (ids, flags) => (await import("../add-remove/command.js")).add(ids, flags),
  );

  define<FragmentFlags>(
    program
      .command("remove")
      .description("remove fragments; text that you edited stays")
      .argument("<id...>", "fragment ids")
      .option("--scope <path>", "remove them from this scope alone")
      .addOption(allowExec()),
    async (ids, flags) => (await import("../add-remove/command.js")).remove(ids, flags),
  );

  define<FragmentFlags>(
    program
      .command("decline")
      .description("stop suggesting a fragment, and remove it if listed")
      .argument("<id>", "a fragment id")
      .option("--reason <text>", "recorded in the Agentfile")
      .addOption(allowExec()),
    async ([id = ""], flags) => (await import("../add-remove/command.js")).decline(id, flags),
  );

  define<PromoteFlags>(
    program
      .command("promote")
      .summary("turn a file, a section or an edit into a fragment")
      .description(
        "Makes a fragment of what you have, lists it in the Agentfile and takes the original over. An edit of a managed unit becomes its fragment's next version.",
      )
      .argument("<source...>", "a client's file or folder, FILE#Heading, FILE#server or an edited unit's id")
      .option("--as <id>", "the fragment to create or add to (default for an edit: its own)")
      .addOption(
        new Option("--type <type>", "what the source is, where its place does not say").choices([
          "project_memory",
          "ontology",
          "task_harness",
          "rule",
          "skill",
          "slash_command",
          "subagent",
          "executable_hook",
          "mcp_server",
        ]),
      )
      .option("--event <event>", "when a hook script runs, as in PostToolUse:Edit")
      .option("--glob <glob>", "the files that a rule is about (repeatable)", repeated)
      .option("--to <dir>", "put the fragment into this library")
      .option("--dry-run", "show what would be written")
      .addOption(allowExec())
      .addHelpText(
        "after",
        examples(
          "promote .claude --as team --allow-exec-adapters",
          "promote 'AGENTS.md#Testing' --as testing",
          "promote AGENTS.md#prisma",
        ),
      ),
    async (sources, flags) => (await import("../promote/command.js")).promote(sources, flags),
  );
}
