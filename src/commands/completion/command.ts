import { Argument, type Command } from "commander";
import { Exit } from "../../findings/refusal.js";
import { examples, type Define } from "../define.js";
import { SCRIPTS } from "./scripts.js";

export function defineCompletionCommands(program: Command, define: Define): void {
  define(
    program
      .command("completion")
      .description("print the script that completes commands, options and names in a shell")
      .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(SCRIPTS)))
      .addHelpText("after", examples("completion fish > ~/.config/fish/completions/anamnesis.fish")),
    async ([shell = ""]) => ({ findings: [], json: { script: SCRIPTS[shell] }, document: [SCRIPTS[shell] ?? ""] }),
  );

  define(program.command("__complete", { hidden: true }).argument("[word...]"), async (words) => {
    const offers = await (await import("./offers.js")).findCompletions(program, words);
    return {
      findings: [],
      exitCode: offers.length > 0 ? Exit.fine : Exit.findings,
      document: offers.map((offer) => offer.join("\t")),
    };
  });
}
