import { posix } from "node:path";
import { forEachChild, parse, type Command, type SyntaxNode } from "unbash";

const MOST_LEVELS = 8;

/** One program that a script would run. */
export interface SimpleCommand {
  /** Without the folder before it. */
  readonly program: string;
  /** Without their quotes. An expansion stays as written. */
  readonly args: readonly string[];
  /** As `NAME=value`. */
  readonly env: readonly string[];
  /** The text that the script itself gives it to read. */
  readonly input: string;
  /** The files of its redirections. */
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The output goes to a variable or a file, so nobody sees it. */
  readonly isCaptured: boolean;
}

/** Programs that start another: the letters of their options that take a value, and how many operands come first. */
const WRAPPERS = new Map<string, readonly [withValue: string, operands?: number]>([
  ...["builtin", "bunx", "busybox", "command", "nohup", "setsid"].map((name) => [name, [""]] as const),
  ["doas", ["uC"]],
  ["env", ["uC"]],
  ["exec", ["a"]],
  ["nice", ["n"]],
  ["npx", ["p"]],
  ["stdbuf", ["ioe"]],
  ["sudo", ["ughpCDRTU"]],
  ["time", ["fo"]],
  ["timeout", ["ks", 1]],
  ["xargs", ["nIPLdEsa"]],
]);
const RUNNERS = /^(?:(?:npm|pnpm|yarn|bundle) (?:exec|dlx)|(?:uv|poetry) run)$/;
const SHELLS = /^(?:ba|da|k|z|a)?sh$/;

/** What follows the leading options. */
function skipOptions(args: readonly string[], withValue: string): readonly string[] {
  let at = 0;
  while (args[at]?.startsWith("-"))
    at += /^-[^-]*$/.test(args[at] ?? "") && withValue.includes(args[at]?.at(-1) ?? "-") ? 2 : 1;
  return args.slice(at);
}

function withWords(command: SimpleCommand, words: readonly string[]): SimpleCommand {
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const [name = "", ...args] = start < 0 ? [] : words.slice(start);
  const assignments = start < 0 ? words : words.slice(0, start);
  return { ...command, program: posix.basename(name), args, env: [...command.env, ...assignments] };
}

/** The script that a command hands to a shell, if it does. */
function findScript({ program, args, input }: SimpleCommand): string | undefined {
  if (program === "eval") return args.join(" ");
  if (program === "ssh") return skipOptions(args, "bcDEeFIiJLlmOoPpRSWw").slice(1).join(" ") || input;
  if (!SHELLS.test(program)) return undefined;
  const [first] = skipOptions(args, "oO");
  if (args.some((arg) => /^-[a-zA-Z]*c/.test(arg))) return first;
  return first === undefined ? input : undefined;
}

/** The words of the command that a wrapper or a package runner starts. None for any other program. */
function findWrappedWords({ program, args }: SimpleCommand): readonly string[] {
  const [withValue, operands = 0] = WRAPPERS.get(program) ?? [];
  if (withValue !== undefined) return skipOptions(args, withValue).slice(operands);
  return RUNNERS.test(`${program} ${args[0]}`) ? skipOptions(args.slice(1), "") : [];
}

/** A command, or in its place those that it starts. */
function unwrap(command: SimpleCommand, level: number): SimpleCommand[] {
  const { program, args } = command;
  const inner = findWrappedWords(command);
  if (level > MOST_LEVELS) throw new Error(`This command nests more than ${MOST_LEVELS} others.`);
  if (inner.length > 0) return unwrap(withWords(command, inner), level + 1);

  const action = program === "find" ? args.findIndex((arg) => /^-(?:exec|ok)(?:dir)?$/.test(arg)) : -1;
  if (action >= 0) return [command, ...unwrap(withWords(command, args.slice(action + 1)), level + 1)];
  const script = findScript(command);
  const scripted = script ? parseCommands(script, level + 1) : [];
  return [command, ...scripted.map((each) => ({ ...each, env: [...command.env, ...each.env] }))];
}

function toSimpleCommand(node: Command, piped: string, isCaptured: boolean): SimpleCommand {
  const { name, args, prefix, redirects } = node;
  const toFiles = redirects.filter((each) => each.type === "Redirect");
  const outputs = toFiles.filter(({ operator }) => />(?!&)/.test(operator));
  const texts = redirects.map((each) =>
    each.type === "HereDoc" ? each.body.text : each.type === "HereString" ? each.target?.value : "",
  );
  return {
    program: posix.basename(name?.value ?? ""),
    args: args.map((arg) => (arg.type === "Word" ? arg.value : arg.text)),
    env: prefix.flatMap((each) =>
      each.type === "Assignment" ? [`${each.name}=${each.value.type === "Word" ? each.value.value : ""}`] : [],
    ),
    input: [piped, ...texts].filter(Boolean).join("\n"),
    reads: toFiles.filter(({ operator }) => operator === "<").flatMap(({ target }) => target?.value ?? []),
    writes: outputs.flatMap(({ target }) => target?.value ?? []),
    isCaptured: isCaptured || outputs.some(({ descriptor }) => descriptor === undefined),
  };
}

/** What a command hands down a pipe, as far as the script shows it. */
const guessOutput = ({ program, args, input }: SimpleCommand) =>
  /^(?:echo|printf)$/.test(program) ? skipOptions(args, "").join(" ") : input;

/** Every command in a script, through `&&`, pipes, substitutions, `sudo`, `sh -c` and their like. Nothing is run. */
export function parseCommands(script: string, level = 0): SimpleCommand[] {
  const found: SimpleCommand[] = [];

  function visit(node: SyntaxNode, isCaptured: boolean, piped = ""): void {
    if (node.type === "Pipeline") {
      let text = piped;
      for (const stage of node.commands) {
        visit(stage, isCaptured, text);
        text = stage.type === "Command" ? guessOutput(toSimpleCommand(stage, text, false)) : "";
      }
      return;
    }
    if (node.type === "Command") found.push(...unwrap(toSimpleCommand(node, piped, isCaptured), level));
    forEachChild(node, (child) => visit(child, isCaptured || node.type === "CommandExpansion"));
  }
  visit(parse(script), false);
  return found;
}

/** A command's options, each by itself, and its operands. `withValue` are the options whose values are left out. */
export function parseOptions(args: readonly string[], withValue: readonly string[] = []) {
  const options: string[] = [];
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (arg === "--") return { options, operands: [...operands, ...args.slice(at + 1)] };
    if (!/^-./.test(arg)) {
      operands.push(arg);
      continue;
    }
    const all = arg.startsWith("--") ? [arg.replace(/=.*/s, "")] : Array.from(arg.slice(1), (letter) => `-${letter}`);
    const last = all.findIndex((option) => withValue.includes(option));
    options.push(...(last < 0 ? all : all.slice(0, last + 1)));
    if (last === all.length - 1 && !arg.includes("=")) at++;
  }
  return { options, operands };
}
