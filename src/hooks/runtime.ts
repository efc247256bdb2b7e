import { existsSync } from "node:fs";
import { jsonValue } from "../documents/json.js";
import { isRecord, own } from "../documents/values.js";
import { Refusal, refuse } from "../findings/refusal.js";
import { claudeCode } from "../render/clients/claude-code.js";
import { CLIENTS } from "../render/clients/clients.js";
import type { HookEvent, Payload, Verdict } from "../render/clients/protocol.js";

export interface HookOptions {
  readonly client?: string;
  /** A script to run in the place of the handlers. */
  readonly run?: string;
  readonly projectRoot?: string;
}

type Handler = (event: HookEvent, projectRoot: string | undefined) => Promise<Verdict> | undefined;

/** Each says at once whether an event concerns it, and only then loads its code. */
const HANDLERS: Record<string, Handler> = {
  handoff: ({ name }, projectRoot) =>
    name === "SessionStart" ? import("./handoff.js").then(({ handoff }) => handoff({ projectRoot })) : undefined,
  deepschema({ name, files }, projectRoot) {
    const written = files.filter(({ action }) => action === "write").map(({ path }) => path);
    if (name !== "PostToolUse" || written.length === 0) return undefined;
    return import("./deepschema.js").then(({ afterWrite }) => afterWrite(written, { projectRoot }));
  },
};

async function verdictsOn(
  event: HookEvent,
  payload: Payload,
  names: readonly string[],
  options: HookOptions,
): Promise<Verdict[]> {
  if (options.run !== undefined) return (await import("./run-script.js")).runScript(options.run, event, payload);
  const projectRoot = options.projectRoot ?? (existsSync(event.cwd) ? event.cwd : undefined);
  const handlers = (names.length > 0 ? names : Object.keys(HANDLERS)).map(
    (name) => own(HANDLERS, name) ?? refuse("usage", `This release has no hook called ${name}.`),
  );
  return Promise.all(handlers.flatMap((handler) => handler(event, projectRoot) ?? []));
}

function complaint(thrown: unknown): string {
  const [finding] = thrown instanceof Refusal ? thrown.findings : [];
  const place = finding?.file ? `${[finding.file, finding.line].filter(Boolean).join(":")}: ` : "";
  return `An anamnesis hook failed, and blocked nothing. ${place}${thrown instanceof Error ? thrown.message : String(thrown)}`;
}

/** Answers one hook payload. An error of our own is told to the agent, and never blocks. */
export async function answerHook(
  input: string,
  names: readonly string[],
  options: HookOptions,
): Promise<{ stdout: string; stderr: string }> {
  const parsed = jsonValue(input);
  const payload = isRecord(parsed) ? parsed : {};
  // Cursor and Copilot run the hooks that are registered for Claude Code, so there the payload counts for more.
  const { protocol } =
    CLIENTS.find((client) => client.id === options.client && client !== claudeCode) ??
    CLIENTS.findLast((client) => client.protocol.recognises(payload)) ??
    claudeCode;
  const event = protocol.read(payload);

  let [verdicts, stderr] = [new Array<Verdict>(), ""];
  try {
    if (event.name === "") refuse("usage", "Standard input is not a client's hook payload.");
    verdicts = await verdictsOn(event, payload, names, options);
  } catch (thrown) {
    stderr = complaint(thrown);
    verdicts = [{ context: stderr }];
  }
  const joined = (part: keyof Verdict) =>
    [...new Set(verdicts.flatMap((verdict) => verdict[part] || []))].join("\n\n") || undefined;
  const reply = protocol.reply(event.name, { block: joined("block"), context: joined("context") });
  return { stdout: reply ? `${JSON.stringify(reply)}\n` : "", stderr: stderr && `${stderr}\n` };
}
