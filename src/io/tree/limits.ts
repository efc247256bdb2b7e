import { refuse } from "../../findings/refusal.js";

const MIB = 1024 * 1024;

/** An Agentfile, a fragment.yaml or a fragment's source. */
export const DOCUMENT_BYTES = MIB;
/** A managed file, its base, or the lock. */
export const MANAGED_FILE_BYTES = 32 * MIB;

export function refuseOverLimit(file: string, size: number, limit: number): void {
  if (size <= limit) return;
  refuse("document-too-large", `This file is over the limit of ${limit / MIB} MiB.`, {
    file,
    line: 1,
    hint: "Shorten it, or split it into several files.",
  });
}
