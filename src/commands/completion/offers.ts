import type { Command, Option } from "commander";
import { getOwn } from "../../io/documents/values.js";
import { toPrintable } from "../../terminal/printable.js";
import { listNames, type NameKind } from "./names.js";

export type Completion = readonly [value: string, about?: string];

/** The project's names that each command takes as arguments. */
const ARGUMENTS: Readonly<Record<string, NameKind>> = {
  ...Object.fromEntries(["diff", "log", "keep", "restore"].map((name) => [name, "units"] as const)),
  update: "listed",
  remove: "listed",
  add: "offered",
  decline: "offered",
  undo: "backups",
  "library update": "libraries",
  "library remove": "libraries",
};

const listOptions = (command: Command) => {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
};

/** Where `words` lead: the command, the option that waits for its value, and the folder that was named. */
function follow(program: Command, words: readonly string[]) {
  const path: string[] = [];
  let command = program;
  let [waiting, projectRoot]: [Option?, string?] = [];
  // Bash makes a word of the = in --option=value.
  for (const word of words.filter((each) => each !== "=" && each !== "help")) {
    if (waiting?.long === "--project-root") projectRoot = word;
    const inner = waiting ? undefined : command.commands.find((each) => each.name() === word);
    waiting = waiting
      ? undefined
      : listOptions(command).find(({ long, short, required }) => required && [long, short].includes(word));
    if (inner) path.push((command = inner).name());
  }
  return { command, path: path.join(" "), waiting, projectRoot };
}

async function listCandidates(program: Command, words: readonly string[], last: string): Promise<Completion[]> {
  const { command, path, waiting, projectRoot } = follow(program, words);
  if (waiting) return (waiting.argChoices ?? []).map((choice) => [choice]);
  if (last.startsWith("-"))
    return listOptions(command).flatMap(({ long, description }) => (long ? [[long, description]] : []));
  const kind = getOwn(ARGUMENTS, path);
  return [
    ...command
      .createHelp()
      .visibleCommands(command)
      .map((inner): Completion => [inner.name(), inner.summary() || inner.description()]),
    ...(command.registeredArguments[0]?.argChoices ?? []).map((choice): Completion => [choice]),
    ...(kind ? await listNames(kind, { projectRoot }) : []).map((name): Completion => [name]),
  ];
}

/** What the last of `words` could become. */
export async function findCompletions(program: Command, words: readonly string[]): Promise<Completion[]> {
  const last = (words.at(-1) ?? "").replace(/^=$/, "");
  const all = await listCandidates(program, words.slice(0, -1), last);
  return all.filter(([value]) => value.startsWith(last) && value === toPrintable(value) && !value.includes("\t"));
}
