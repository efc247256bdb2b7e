import { appendFileSync, closeSync, constants, openSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { holdsToken } from "../../engine/capabilities/secrets.js";
import { openStateFolder } from "../../engine/write/run-lock.js";
import { writeOutside } from "../../findings/finding.js";
import { readJsonValue } from "../../io/documents/json.js";
import { shorten, toLines } from "../../io/documents/text.js";
import { isRecord, mapStrings } from "../../io/documents/values.js";
import { MANAGED_FILE_BYTES, readThrough } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import { DNA_STATE } from "../layout.js";
import type { Decision } from "./decide.js";

const LOG = `${DNA_STATE}/audit.jsonl`;
const EARLIER_LOG = `${DNA_STATE}/audit.1.jsonl`;
/** At this size the log becomes the earlier one, and the one before that goes. */
const MOST_BYTES = 256 * 1024;
const LONGEST_FIELD = 300;

/** Who tried what, and which rule had a say. An entry holds no command and nothing that is in a file. */
interface AuditEntry extends Partial<Omit<Decision, "decision" | "detail">> {
  readonly decision: string;
  readonly rule: string;
  readonly client?: string;
  readonly tool?: string;
}

export async function recordDecisions(root: string, entries: readonly AuditEntry[]): Promise<void> {
  if (entries.length === 0) return;
  await openStateFolder(root, DNA_STATE);
  const redact = (text: string) => (holdsToken(text) ? "(withheld)" : shorten(text, LONGEST_FIELD));
  const lines = entries.map(
    (entry) => `${JSON.stringify(mapStrings({ time: new Date().toISOString(), ...entry }, redact))}\n`,
  );
  const earlier = join(root, EARLIER_LOG);
  const current = join(root, LOG);
  writeOutside(() => {
    if ((statSync(current, { throwIfNoEntry: false })?.size ?? 0) > MOST_BYTES) renameSync(current, earlier);
    const log = openSync(current, constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW);
    appendFileSync(log, lines.join(""));
    closeSync(log);
  });
}

/** Oldest first. A line that a kill has cut short is left out. */
export async function readAuditLog(root: string): Promise<Record<string, unknown>[]> {
  const read = (path: string) => readThrough(workTree(root), path, MANAGED_FILE_BYTES);
  const logs = await Promise.all([read(EARLIER_LOG), read(LOG)]);
  return logs
    .flatMap((bytes) => toLines(String(bytes ?? "")))
    .map(readJsonValue)
    .filter(isRecord);
}
