import { command } from "../../findings/wording.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { formatPath, type Path } from "../../io/documents/values.js";
import type { AgentfileDocument, Tool } from "../../io/generated/agentfile.js";
import { findFragmentLists } from "./scopes.js";

export const LATEST_VERSION = 2;

/** The tools that version 1 can list. */
export const FIRST_TOOLS: readonly Tool[] = ["claude-code", "codex", "cursor"];

const isLaterTool = (name: string) => !FIRST_TOOLS.some((tool) => tool === name);

/** The lowest version that can list these tools. */
export const findLowestVersion = (tools: readonly Tool[]): 1 | 2 => (tools.some(isLaterTool) ? 2 : 1);

/** What a document holds that version 1, which is frozen, does not have. */
export function findBeyondVersion1(document: AgentfileDocument): DocumentProblem[] {
  const hint = command("migrate", "agentfile", "--apply");
  const fields: Path[] = [
    ...(document.libraries ? [["libraries"]] : []),
    ...findFragmentLists(document).flatMap(({ at, entries }) =>
      entries.flatMap(({ adapters = {} }, index) =>
        Object.keys(adapters)
          .filter(isLaterTool)
          .map((tool) => [...at, index, "adapters", tool]),
      ),
    ),
  ];
  const toolLists = [
    { at: ["tools"], tools: document.tools },
    ...(document.project.scopes ?? []).map(({ overrides }, index) => ({
      at: ["project", "scopes", index, "overrides", "tools"],
      tools: overrides?.tools ?? [],
    })),
  ];
  return [
    ...fields.map((path): DocumentProblem => {
      const message = `\`${formatPath(path)}\` needs version 2 of the Agentfile.`;
      return { code: "schema-unknown-property", message, hint, path, part: "key" };
    }),
    ...toolLists.flatMap(({ at, tools }) =>
      tools.flatMap((tool, index): DocumentProblem[] => {
        const message = `The tool in \`${formatPath([...at, index])}\` needs version 2 of the Agentfile.`;
        return isLaterTool(tool) ? [{ code: "schema-constraint-failed", message, hint, path: [...at, index] }] : [];
      }),
    ),
  ];
}
