import { createInterface } from "node:readline/promises";
import { refuse } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { LATEST_VERSION } from "../../sources/agentfile/versions.js";
import { toPrintable } from "../../terminal/printable.js";
import { clearProgress } from "../../terminal/progress.js";
import { isInteractive, type GlobalOptions } from "../../terminal/report.js";
import { migrateTo } from "./migrate.js";

/** The Agentfile specification gives these words. */
export function noteMigration({ file, value: { version } }: Agentfile): void {
  if (version === LATEST_VERSION) return;
  clearProgress();
  process.stderr.write(
    `[migration] ${toPrintable(file)} version ${version} → ${LATEST_VERSION} available.\nRun \`anamnesis migrate agentfile\` to apply.\n`,
  );
}

async function confirms(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(`${toPrintable(question)} [y/N] `).catch(() => ""), closed]);
  terminal.close();
  return /^y/i.test(answer.trim());
}

/** The Agentfile at version 2, which `what` needs. It is migrated only on a yes. */
export async function atVersion2(agentfile: Agentfile, what: string, flags: GlobalOptions): Promise<Agentfile> {
  const need = `${what} needs version 2 of the Agentfile, and ${agentfile.file} is at version 1.`;
  if (agentfile.value.version > 1 || flags.yes || (isInteractive(flags) && (await confirms(`${need} Migrate it?`))))
    return migrateTo(agentfile, LATEST_VERSION);
  return refuse("migration-needed", need, {
    ...agentfile.locate(["version"]),
    hint: formatWays(["migrate it", command("migrate", "agentfile", "--apply")], ["or", "run this again with --yes"]),
  });
}
