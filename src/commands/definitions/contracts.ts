import { Option, type Command } from "commander";
import { findContractRoot } from "../../contracts/layout.js";
import { resolveStartFolder } from "../../engine/project.js";
import { VERSION } from "../../io/version.js";
import { examples, repeated, type Define } from "../define.js";
import type { McpOptions } from "../mcp/reply.js";
import type { NewFlags } from "../new.js";
import type { ReviewFlags } from "../review.js";
import type { ValidateFlags } from "../validate/command.js";

const runCommands = () => new Option("--run-commands", "also run the commands of this repository's DeepSchemas");

export function defineContractCommands(program: Command, define: Define): void {
  define<ValidateFlags>(
    program
      .command("validate")
      .summary("check documents against their formats and DeepSchemas")
      .description(
        "Checks every document that it knows by its path, and every file that a DeepSchema applies to. It needs no Agentfile.",
      )
      .argument("[path...]", "files or folders (default: the project)")
      .option("--type <type>", "the type of the files; in a folder, the one type to check")
      .option("--staged", "check the files that are being committed, as they are staged")
      .option("--base <ref>", "the commit that holds each planning document's previous state (default: HEAD)")
      .option("--strict", "fail on what clients add to the Agent Skills format")
      .addOption(
        new Option("--skill-policy <policy>", "catalog also wants set sections and unique names").choices([
          "open-format",
          "catalog",
        ]),
      )
      .addOption(runCommands())
      .addHelpText(
        "after",
        examples("validate", "validate --staged --run-commands", "validate draft.json --type feature-brief"),
      ),
    async (paths, flags) => (await import("../validate/command.js")).validate(paths, flags),
  );

  define<ReviewFlags>(
    program
      .command("review")
      .summary("write the prompts that review changed files against their DeepSchemas")
      .description(
        "Writes one prompt for each changed file and each DeepSchema that has requirements for it. It calls no model.",
      )
      .argument("[file...]", "review these, changed or not")
      .option("--base <ref>", "what the branch started from (default: the main branch)")
      .option("--gate", "exit 1 while a review has not passed")
      .addOption(
        new Option("--pass <id>", "record that a review has passed (repeatable)")
          .argParser(repeated)
          .conflicts(["gate", "base", "list"]),
      )
      .addOption(new Option("--list", "list the rules instead").conflicts(["gate", "base"]))
      .addHelpText("after", examples("review", "review --gate --base origin/main")),
    async (files, flags) => (await import("../review.js")).review(files, flags),
  );

  define<NewFlags>(
    program
      .command("new")
      .description("start a planning document, a skill or a DeepSchema")
      .argument("<type>", "feature-brief, context-pack, change-request, technical-debt, skill or deepschema")
      .argument("[name]", "its id")
      .option("--dir <dir>", "write it in this folder")
      .option("--feature <id>", "the feature of a change request or a debt (default: the last brief, or a new one)")
      .addHelpText("after", examples("new feature-brief search", "new deepschema decisions")),
    async ([type = "", name], flags) => (await import("../new.js")).newDocument(type, name, flags),
  );

  const mcp = program
    .command("mcp")
    .description("serve validation, reviews, workflows and status to an agent, over standard input and output")
    .addOption(runCommands());
  mcp.action(async () => {
    const flags = mcp.optsWithGlobals<McpOptions>();

    await (
      await import("../mcp/server.js")
    ).serve({ ...flags, projectRoot: findContractRoot(resolveStartFolder(flags)) }, VERSION);
  });
}
