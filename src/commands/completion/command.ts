import { Argument } from "commander";
import { Exit } from "../../findings/finding.js";
import { examples, type Definition } from "../define.js";
import { findCompletions } from "./offers.js";

/** Each script hands the words so far to `anamnesis __complete`, and completes file names if that offers nothing. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_anamnesis() {
  local value rest
  COMPREPLY=()
  while IFS=$'\\t' read -r value rest; do
    COMPREPLY+=("$(printf %q "$value")")
  done < <(anamnesis __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _anamnesis anamnesis`,

  zsh: `#compdef anamnesis
_anamnesis() {
  local value about
  local -a offers
  anamnesis __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null | while IFS=$'\\t' read -r value about; do
    offers+=("\${value//:/\\\\:}\${about:+:$about}")
  done
  if (( $#offers )); then _describe anamnesis offers; else _files; fi
}
if [ "$funcstack[1]" = _anamnesis ]; then _anamnesis; else compdef _anamnesis anamnesis; fi`,

  fish: `function __anamnesis_offers
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    anamnesis __complete -- $words[2..-1] "$last" 2>/dev/null
    or __fish_complete_path "$last"
end
complete -c anamnesis -f -a '(__anamnesis_offers)'`,
};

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
    const exitCode = offers.length > 0 ? Exit.fine : Exit.findings;
    return { findings: [], exitCode, document: offers.map((offer) => offer.join("\t")) };
  });
};
