import type { AgentfileDocument } from "../../io/generated/agentfile.js";
import { normalisePath } from "../../io/tree/paths.js";

export const DEFAULT_SETTINGS = {
  ontologyFile: "system_graph.yaml",
  agentsMd: "AGENTS.md",
  claudeMd: "CLAUDE.md",
  backupRetention: 10,
};

export function getSettings({ settings }: AgentfileDocument): typeof DEFAULT_SETTINGS {
  return {
    ontologyFile: normalisePath(settings?.ontology_file ?? DEFAULT_SETTINGS.ontologyFile),
    agentsMd: normalisePath(settings?.agents_md_path ?? DEFAULT_SETTINGS.agentsMd),
    claudeMd: normalisePath(settings?.claude_md_path ?? DEFAULT_SETTINGS.claudeMd),
    backupRetention: settings?.backup_retention ?? DEFAULT_SETTINGS.backupRetention,
  };
}
