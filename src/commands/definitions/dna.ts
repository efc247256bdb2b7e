import { Option, type Command } from "commander";
import { examples, repeated, type Define } from "../define.js";
import type { DnaFlags } from "../dna/command.js";
import type { DnaEditFlags } from "../dna/edit.js";
import type { RunFlags } from "../dna/run.js";

const variables = () => new Option("--var <name=value>", "give a variable a value (repeatable)").argParser(repeated);

/** The options that say who is acting, and in which circumstances. */
export const withSituation = (command: Command): Command =>
  command
    .option("--context <name>", "switch this context on too (repeatable)", repeated)
    .option("--role <name>", "act in this role")
    .addOption(variables())
    .option("--now <date>", "the time at which markers are weighed");

function defineRunCommands(dna: Command, define: Define): void {
  const run = dna.command("run").description("run a workflow, a step at a time");
  const code = () => import("../dna/run.js");

  define<RunFlags>(
    run
      .command("start")
      .description("start a workflow, and print its first steps")
      .argument("[workflow]", "its name, if there are several")
      .addOption(variables())
      .option("--fresh", "also run the steps whose files an earlier run has left")
      .addHelpText("after", examples("dna run start review-cycle --var task='Add search'")),
    async ([name], flags) => (await code()).start(name, flags),
  );
  define<RunFlags>(
    run.command("next").description("print the steps that are ready, with their roles and prompts"),
    async (_args, flags) => (await code()).next(flags),
  );
  define<RunFlags>(
    run
      .command("done")
      .description("report a step; a pass counts only if its checks pass")
      .argument("[step]", "its id, if several are running")
      .addOption(
        new Option(
          "--result <result>",
          "fail is a negative verdict, and error a step that could not be done (default: pass)",
        ).choices(["pass", "fail", "error"]),
      )
      .option("--summary <text>", "the step's report, which later steps are given; - reads it from standard input")
      .option("--allow <path>", "somebody else changed this path meanwhile (repeatable)", repeated)
      .addHelpText("after", examples("dna run done review --result fail --summary 'No test for an empty query'")),
    async ([step], flags) => (await code()).done(step, flags),
  );
  define<RunFlags>(run.command("status").description("show how far the run has come"), async (_args, flags) =>
    (await code()).status(flags),
  );
  define<RunFlags>(run.command("abort").description("give the run up"), async (_args, flags) =>
    (await code()).abort(flags),
  );
}

export function defineDnaCommands(program: Command, define: Define): void {
  const dna = program.command("dna").description("compile, enforce and run the policy in .anamnesis/dna/");
  const code = () => import("../dna/command.js");
  const editing = () => import("../dna/edit.js");

  define<DnaEditFlags>(
    dna
      .command("init")
      .description("write a layer, and bind the project's build, lint and test commands")
      .option("--template <name>", "start from this template")
      .addHelpText("after", examples("dna init --template code-review-pipeline")),
    async (_args, flags) => (await editing()).initDna(flags),
  );
  define(dna.command("templates").description("list the templates"), async () => (await editing()).listTemplates());

  define<DnaFlags>(
    withSituation(dna.command("explain").description("say what is in force, why, and what enforces it")),
    async (_args, flags) => (await code()).explain(flags),
  );
  define<DnaFlags>(
    withSituation(
      dna.command("compile").description("print the Constraint IR, or options for the Claude Agent SDK"),
    ).addOption(new Option("--target <target>", "what to print (default: ir)").choices(["ir", "sdk"])),
    async (_args, flags) => (await code()).compileDna(flags),
  );

  const context = dna.command("context").description("switch a context on or off, in this clone");
  for (const state of ["on", "off"])
    define<DnaFlags>(
      context.command(state).description(`switch a context ${state}`).argument("<name>", "its name"),
      async ([name = ""], flags) => (await code()).switchContext(state === "on", name, flags),
    );

  define<DnaEditFlags>(
    dna
      .command("mark")
      .description("add a marker, which changes a gene's level and fades with time")
      .argument("<gene>", "the gene")
      .option("--trigger <text>", "what happened")
      .addOption(
        new Option("--action <action>", "what it does (default: amplify)").choices([
          "amplify",
          "suppress",
          "activate",
          "deactivate",
        ]),
      )
      .option("--factor <number>", "what the level is multiplied by (default: 2, or 0.5 to suppress)")
      .option("--decay <number>", "what is left of it after 30 days (default: 0.95)")
      .option("--id <id>", "its id")
      .option("--layer <id>", "the layer to add it to (default: the project's own that has the gene)")
      .option("--now <date>", "its time")
      .addHelpText("after", examples("dna mark test_first --trigger 'A refactoring broke the build' --factor 1.5")),
    async ([gene = ""], flags) => (await editing()).mark(gene, flags),
  );

  defineRunCommands(dna, define);
  define<DnaFlags>(
    dna
      .command("graph")
      .description("draw a workflow")
      .argument("[workflow]", "its name, if there are several")
      .addOption(new Option("--format <format>", "for the terminal, or as Mermaid").choices(["text", "mermaid"])),
    async ([name], flags) => (await code()).graph(name, flags),
  );
  define<DnaFlags>(
    dna.command("baseline").description("record how many tests fail now, so that only more is a regression"),
    async (_args, flags) => (await code()).baseline(flags),
  );
  define<DnaFlags>(
    dna
      .command("audit")
      .description("show what the hook blocked, asked about or warned of")
      .option("--limit <count>", "how many of the latest (default: 50)"),
    async (_args, flags) => (await code()).audit(flags),
  );
}
