import { toPlainText } from "../../../io/documents/text.js";
import { MANAGED_FILE_BYTES } from "../../../io/tree/tree.js";
import type { Diagnosis } from "../examination.js";

export const twoAgentfiles: Diagnosis = async ({ tree, agentfiles, obstacles }) => {
  const finding = obstacles.find(({ code }) => code === "agentfile-ambiguous");
  if (!finding) return [];
  const texts = await Promise.all(
    agentfiles.map(async (file) => toPlainText((await tree.read(file, MANAGED_FILE_BYTES))?.toString() ?? "")),
  );
  const areCopies = new Set(texts).size === 1;
  const repairs = agentfiles.map((kept, index) => ({
    name: `keep-${index + 1}`,
    label: `keep only ${kept}`,
    isSafe: areCopies && index === 0,
    changes: () => agentfiles.filter((file) => file !== kept).map((path) => ({ path, bytes: undefined })),
  }));
  return [{ finding, subject: "Agentfile", repairs }];
};
