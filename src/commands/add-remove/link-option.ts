import { Option } from "commander";
import { editAgentfile } from "../../sources/agentfile/file.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import type { GlobalOptions } from "../define.js";
import { requireVersion2 } from "../migrate/prompt.js";

export const linkOption = (): Option =>
  new Option("--link", "keep one folder for each skill, and give other clients a link to it");

/** The Agentfile as `--link` leaves it. */
export async function withLinkedSkills(agentfile: Agentfile, flags: GlobalOptions): Promise<Agentfile> {
  const migrated = await requireVersion2(agentfile, "--link", flags);
  return editAgentfile(migrated, { kind: "set", path: ["settings", "link_skills"], value: true });
}
