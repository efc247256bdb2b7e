import { posix } from "node:path";
import { holdsToken, isSecretName } from "../../engine/capabilities/secrets.js";
import { isList, isRecord } from "../../io/documents/values.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { BuiltInFact } from "../dna/ir.js";
import { listReadFiles, resolveRealPath, type AgentAction } from "./action.js";
import { discardsWork, isForcePush, skipsHooks } from "./git-commands.js";
import { parseOptions, type SimpleCommand } from "./simple-commands.js";

const BUILD_OUTPUT =
  /^(?:node_modules|dist|build|out|target|coverage|__pycache__|\.(?:next|nuxt|svelte-kit|turbo|cache|venv|dart_tool|pytest_cache))$/;

/** A folder of build output that git ignores can be made again. */
async function isDisposable(action: AgentAction, target: string): Promise<boolean> {
  const path = resolveRealPath(action, target);
  if (!path || !BUILD_OUTPUT.test(posix.basename(path)) || /[$`~*?]/.test(target)) return false;
  if (action.commands.some(({ program }) => program === "cd")) return false;
  const [{ readIgnoreRules }, { listTrackedFiles }] = await Promise.all([
    import("../../io/git/ignored.js"),
    import("../../io/git/open.js"),
  ]);
  const isIgnored = await readIgnoreRules(workTree(action.root));
  return (await isIgnored(`${path}/`)) && (await listTrackedFiles(action.root, [path])).length === 0;
}

async function deletesWholesale(action: AgentAction, { program, args }: SimpleCommand): Promise<boolean> {
  const { options, operands } = parseOptions(args);
  if (program === "find") return args.includes("-delete") || /-exec(?:dir)? (?:\S*\/)?rm /.test(args.join(" "));
  const isRecursive =
    program === "rimraf" || (program === "rm" && options.some((option) => /^(?:-r|-R|--r\w*)$/.test(option)));
  if (!isRecursive) return program === "shred";
  const disposable = await Promise.all(operands.map((target) => isDisposable(action, target)));
  return operands.length === 0 || disposable.includes(false);
}

/** Each string of a tool's input, but for the text that an edit takes away. */
function listTexts(value: unknown, key = ""): string[] {
  if (/^old_?str(?:ing)?$/i.test(key)) return [];
  if (typeof value === "string") return [value.startsWith("*** Begin Patch") ? value.replace(/^[^+].*/gm, "") : value];
  return isList(value) || isRecord(value)
    ? Object.entries(value).flatMap(([inner, part]) => listTexts(part, inner))
    : [];
}

const DROPS =
  /\bdrop\s+(?:table|database|schema)\b|(?:^|[;"'`(=])\s*truncate\s+(?:table\s+)?["`\w]|\.drop(?:Database)?\(/im;
const DROPPING_COMMAND =
  /^(?:dropdb|mysqladmin .*\bdrop|prisma (?:migrate reset|db push .*--force-reset)|(?:rails|rake) db:(?:drop|reset|purge))\b/;
/** Programs to which SQL is only text. */
const TEXT_PROGRAMS =
  /^(?:echo|printf|cat|tee|[ef]?grep|rg|ag|sed|awk|git|gh|apply_patch|anamnesis|(?:ba|da|k|z)?sh|eval)$/;

const dropsTable = ({ program, args, input }: SimpleCommand) =>
  DROPPING_COMMAND.test([program, ...args].join(" ")) ||
  (!TEXT_PROGRAMS.test(program) && [...args, input].some((text) => DROPS.test(text)));

const SECRET_FILE =
  /(?:^|[/@=])(?:\.env(?!\.(?:example|sample|template|dist|defaults?)$)(?:\.[\w.-]+)?|id_(?:rsa|ecdsa|ed25519)|\.netrc|\.pgpass|\.git-credentials|\.aws\/credentials|[^/]+\.(?:key|p12|pfx)|[^/]*(?:key|private)[^/]*\.pem)$/;

function exposesSecret(command: SimpleCommand): boolean {
  const { program, args, isCaptured } = command;
  if (/^(?:curl|wget|scp|rsync)$/.test(program)) return args.some((arg) => SECRET_FILE.test(arg));
  if (isCaptured) return false;
  if (program === "printenv" || program === "env") return args.length === 0 || args.some(isSecretName);
  if (program === "echo" || program === "printf")
    return args.some((arg) =>
      Array.from(arg.matchAll(/\$(?:(\w+)|\{(\w+)\})/g)).some(([, bare, braced = ""]) => isSecretName(bare ?? braced)),
    );
  return listReadFiles(command).some((path) => SECRET_FILE.test(path));
}

function isSecretExposed(action: AgentAction): boolean {
  const { files, input, commands, git } = action;
  const isSecret = ({ path }: { path: string }) =>
    [path, resolveRealPath(action, path) ?? ""].some((each) => SECRET_FILE.test(each));
  if (files.some((file) => file.action === "read" && isSecret(file))) return true;
  // A secret may be written to a file that is meant for secrets.
  if (files.length > 0 && files.every(isSecret)) return false;
  const stages = git.some(({ name, operands }) => name === "add" && operands.some((path) => SECRET_FILE.test(path)));
  return stages || listTexts(input).some(holdsToken) || commands.some(exposesSecret);
}

type Detector = (action: AgentAction) => boolean | Promise<boolean>;

/** Whether an action would make each fact true. */
export const DETECTORS: Record<Exclude<BuiltInFact, "test_regression">, Detector> = {
  force_push: ({ git }) => git.some(isForcePush),
  destructive_delete: async (action) =>
    action.git.some(discardsWork) ||
    (await Promise.all(action.commands.map((command) => deletesWholesale(action, command)))).includes(true),
  drop_table: ({ commands, tool = "", input }) =>
    commands.some(dropsTable) ||
    (tool.startsWith("mcp__") && listTexts([input.sql, input.query, input.statement]).some((text) => DROPS.test(text))),
  skip_hooks({ git, commands }) {
    const exported = commands.flatMap(({ program, args }) => (program === "export" ? args : []));
    return git.some((each) => skipsHooks(each, exported));
  },
  secret_exposure: isSecretExposed,
};
