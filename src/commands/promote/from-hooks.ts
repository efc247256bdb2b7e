import { posix } from "node:path";
import { HOOK_CLIENTS, type HookClient } from "../../clients/clients.js";
import { toScriptName } from "../../engine/capabilities/hook.js";
import { unlessRefused, warning, type Finding } from "../../findings/finding.js";
import { pluralise } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import { decode, sha256, toPlainText } from "../../io/documents/text.js";
import { findKey, groupBy, isRecord, valueAt } from "../../io/documents/values.js";
import {
  DOCUMENT_BYTES,
  findPathFlaw,
  isWithin,
  MANAGED_FILE_BYTES,
  normalisePath,
  readThrough,
  type Tree,
} from "../../io/tree/tree.js";
import { pickEntryFormat } from "../../units/entries.js";
import { findHookKey, listHooks, type HookEntry } from "../../units/hook-entries.js";
import { refusePromotion, textFile, type FragmentFile, type Part } from "./part.js";

interface Registration {
  readonly client: HookClient;
  readonly command: string;
  /** As a fragment writes it. Undefined where a fragment could not say all that the registration does. */
  readonly event: string | undefined;
  readonly timeout: number | undefined;
  /** The project's file that the command does nothing but run. */
  readonly script?: string;
  readonly interpreter?: string;
}

const PROJECT_FOLDER = /\$\{?\w+_PROJECT_DIR(?::-[^}]*)?\}?\/|\$\(git rev-parse --show-toplevel\)\//g;
const RUNS_SCRIPT = /^(?:(sh|bash|zsh|node|python3?|ruby) +)?([^;&|<>$`*]+)$/;
const FINDS_NEIGHBOURS = /dirname|__file__|BASH_SOURCE|\$\{0%|["']\.\.?\//;

function toEvent({ hooks }: HookClient, { event, value }: HookEntry): string | undefined {
  const { hook, matcher, ...own } = value;
  const { type = "command", command, timeout: _timeout, ...others } = isRecord(hook) ? hook : own;
  const name = findKey(hooks.events, event);
  if (type !== "command" || typeof command !== "string" || Object.keys(others).length > 0 || !name) return undefined;
  const pattern = typeof matcher === "string" ? matcher.replace(/^\^\((?:\?:)?([\w|]+)\)\$$/, "$1") : "";
  const tools = pattern.split("|").flatMap((tool) => {
    const names = ["Bash", "Edit", "Write", "Read", "Agent"].filter((each) => hooks.tool(each) === tool);
    return names.length > 0 ? names : [tool];
  });
  return [name, tools.join("|")].filter(Boolean).join(":");
}

/** The hooks that the user has registered, in every client. */
export async function listRegistrations(tree: Tree): Promise<Registration[]> {
  const registrations: Registration[] = [];
  for (const client of HOOK_CLIENTS) {
    const { file } = client.hooks;
    const bytes = await readThrough(tree, file, MANAGED_FILE_BYTES);
    for (const hook of listHooks(bytes && pickEntryFormat(file).document(decode(bytes, file), file).value)) {
      if (findHookKey(hook)) continue;
      const [, interpreter, path = ""] =
        RUNS_SCRIPT.exec(hook.command.replace(/["']/g, "").replace(PROJECT_FOLDER, "").trim()) ?? [];
      const entry = findPathFlaw(path) ? undefined : await unlessRefused(() => tree.entry(normalisePath(path)));
      const timeout = valueAt(hook.value, ["hook", "timeout"]) ?? hook.value.timeout;
      registrations.push({
        client,
        command: hook.command,
        event: toEvent(client, hook),
        timeout:
          typeof timeout === "number" ? Math.max(1, Math.ceil(timeout / (client.hooks.perSecond ?? 1))) : undefined,
        ...(entry?.kind === "file" && { script: normalisePath(path), interpreter }),
      });
    }
  }
  return registrations;
}

function toPart(from: string, file: FragmentFile, registered: readonly Registration[], event?: string): Part {
  const [first] = registered;
  const own = registered.filter(({ client }) => client === first?.client);
  const events: readonly Pick<Registration, "event" | "timeout">[] =
    event === undefined ? own : [{ event, timeout: undefined }];
  return {
    from,
    scope: ".",
    capabilities: [...groupBy(events, (each) => each.event ?? "")].map(([name, [{ timeout }]]) => ({
      type: "executable_hook",
      event: name,
      source: file.name,
      timeout,
    })),
    files: [{ ...file, executable: true }],
    originals: registered.map(({ client, command }) => ({ kind: "hook", file: client.hooks.file, command, client })),
  };
}

/** Why a script cannot move into a fragment, if it cannot. */
function findObstacle(path: string, all: readonly Registration[]): string | undefined {
  const other = all.find(({ command, script, event }) => command.includes(path) && (script !== path || !event));
  return other && `${other.client.hooks.file} runs it with arguments or options that a fragment cannot give`;
}

export function gatherScript(path: string, saved: string, all: readonly Registration[], event?: string): Part {
  const registered = all.filter(({ script }) => script === path);
  const obstacle = findObstacle(path, all);
  if (obstacle) {
    const hint = "Promote that file instead, which wraps the whole command.";
    refusePromotion(path, `This script cannot move: ${obstacle}.`, hint);
  }
  if (registered.length === 0 && event === undefined) {
    const hint = "Say so with --event, as in --event PostToolUse:Edit.";
    refusePromotion(path, "No client's settings say when this script runs.", hint);
  }
  const interpreter = registered[0]?.interpreter;
  const text = interpreter && !saved.startsWith("#!") ? `#!/usr/bin/env ${interpreter}\n${saved}` : saved;
  const part = toPart(path, textFile(`hooks/${toScriptName(path)}`, toPlainText(text)), registered, event);
  const originals = [...part.originals];
  if (registered.length > 0 || /(?:^|\/)\.\w+\/hooks\//.test(path))
    originals.push({ kind: "file", file: path, client: registered[0]?.client });
  const message = "This script seems to find other files from its own place, and that has changed.";
  const moved = warning("promote-unfit", message, { file: path, hint: "Start its paths with $CLAUDE_PROJECT_DIR." });
  return { ...part, originals, findings: FINDS_NEIGHBOURS.test(saved) ? [moved] : [] };
}

/** Every hook of one client. A script in the client's folder moves; any other command is wrapped in a script. */
export async function gatherHooks(tree: Tree, client: HookClient): Promise<{ parts: Part[]; findings: Finding[] }> {
  const { file } = client.hooks;
  const all = await listRegistrations(tree);
  const own = all.filter((each) => each.client === client);
  const parts: Part[] = [];
  const promotable = own.filter(({ event }) => event);
  for (const [{ script, command }] of groupBy(promotable, (each) => each.script ?? each.command).values()) {
    const saved = script && decode((await tree.read(script, DOCUMENT_BYTES)) ?? Buffer.alloc(0), script);
    const isMovable = script && isWithin(posix.dirname(file), script) && !findObstacle(script, all);
    if (isMovable && saved && !FINDS_NEIGHBOURS.test(saved)) parts.push(gatherScript(script, saved, all));
    else {
      const name = `${slugify(command.replace(PROJECT_FOLDER, "")).slice(0, 24).replace(/-?$/, "-")}${sha256(command).slice(-6)}.sh`;
      const same = all.filter((each) => each.event && (script ? each.script === script : each.command === command));
      parts.push(toPart(`${file}: ${command}`, textFile(`hooks/${name}`, `#!/usr/bin/env bash\n${command}\n`), same));
    }
  }
  const left = own.length - promotable.length;
  const message = `${pluralise(left, "hook")} here ${left > 1 ? "have" : "has"} options that a fragment cannot give, and ${left > 1 ? "stay" : "stays"}.`;
  return { parts, findings: left > 0 ? [warning("promote-unfit", message, { file })] : [] };
}
