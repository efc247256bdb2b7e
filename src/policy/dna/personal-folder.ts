import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Where a person keeps the layers that follow them into every project. */
export function personalFolder(): string {
  const { XDG_CONFIG_HOME: given = "", APPDATA: windows } = process.env;
  return join(isAbsolute(given) ? given : (windows ?? join(homedir(), ".config")), "anamnesis", "dna");
}
