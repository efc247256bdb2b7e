import { Argument } from "commander";
import { Exit } from "../../findings/refusal.js";
import { examples, type Definition } from "../define.js";
import { findCompletions } from "./offers.js";
import { SCRIPTS } from "./scripts.js";

export const defineCompletion: Definition = (program, define) => {
  define(
    program
      .command("completion")
      .description("print the script that completes commands, options and names in a shell")
      .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(SCRIPTS)))
      .addHelpText("after", examples("completion fish > ~/.config/fish/completions/anamnesis.fish")),
    async ([shell = ""]) => ({ findings: [], json: { script: SCRIPTS[shell] }, document: [SCRIPTS[shell] ?? ""] }),
  );

  define(program.command("__complete", { hidden: true }).argument("[word...]"), async (words) => {
    const offers = await findCompletions(program, words);
    return {
      findings: [],
      exitCode: offers.length > 0 ? Exit.fine : Exit.findings,
      document: offers.map((offer) => offer.join("\t")),
    };
  });
};
