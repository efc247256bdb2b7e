import type { Project } from "../../../engine/project.js";
import { findSuggestions, reportAvailableUpdates } from "../../../engine/suggestions.js";
import { prepareAgentfile } from "../../../engine/write/prepare-changes.js";
import type { Code } from "../../../findings/codes.js";
import type { Finding } from "../../../findings/finding.js";
import { fromPointer, isRecord, valueAt } from "../../../io/documents/values.js";
import { editAgentfile } from "../../../sources/agentfile/file.js";
import { withoutRepair, type Diagnosis, type Problem } from "../examination.js";

/** The findings that go away with the list item that they point into. */
const DROPPABLE = new Set<Code>(["declined-stale", "override-unknown", "scope-missing", "fragment-unknown"]);

function withRepair({ tree, agentfile }: Project, finding: Finding): Problem {
  const keys = fromPointer(finding.pointer ?? "");
  const path = keys.slice(0, keys.findLastIndex((key) => /^\d+$/.test(key)) + 1);
  const item = valueAt(agentfile.value, path);
  if (!DROPPABLE.has(finding.code) || finding.file !== agentfile.file || !isRecord(item)) return withoutRepair(finding);
  const subject = [item.id, item.path, item.file, item.region_id].filter((part) => typeof part === "string").join("#");
  const changes = () => prepareAgentfile(tree, editAgentfile(agentfile, { kind: "remove", path }));
  return { finding, subject, repairs: [{ name: "drop-entry", label: "remove the entry", changes }] };
}

/** Entries that do not fit the libraries, the lock or the project's folders. */
export const agentfileEntries: Diagnosis = async ({ project, update, obstacles }) => {
  if (!project) return [];
  if (!update) return obstacles.filter(({ code }) => DROPPABLE.has(code)).map((each) => withRepair(project, each));
  const planned = update.findings.filter(({ code }) => code !== "unknown-region");
  const findings = [...planned, ...reportAvailableUpdates(update), ...(await findSuggestions(update)).findings];
  return findings.map((finding) => withRepair(project, finding));
};
