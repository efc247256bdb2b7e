import { isBlank } from "../../io/documents/text.js";
import { getInstructionFiles } from "../render/requests.js";
import type { OutputGenerator } from "./generator.js";

const ID = "anamnesis-project";

/** The Agentfile's `project.description`, as the first region of AGENTS.md. */
export const projectDescription: OutputGenerator = {
  id: ID,
  request({ path: scope }, agentfile) {
    const description = agentfile.project.description?.trim() ?? "";
    if (scope !== "." || isBlank(description)) return undefined;
    const { agentsMd } = getInstructionFiles(agentfile, scope);
    return {
      at: ["project", "description"],
      inputs: { agentsMd, description },
      render: async () => ({ pieces: [{ file: agentsMd, region: ID, text: description }] }),
    };
  },
};
