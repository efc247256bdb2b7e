import { join } from "node:path";
import { readDocument } from "../../io/documents/pipeline.js";
import { installationFolder } from "../../io/tree/installation.js";
import { workTree } from "../../io/tree/work-tree.js";
import { DNA } from "./format.js";

const openTemplates = () => workTree(join(installationFolder(), "schemas/dna-templates"));

export const listTemplateNames = async (): Promise<string[]> =>
  (await openTemplates().list("")).map((name) => name.replace(/\.yaml$/, ""));

export async function readTemplate(name: string) {
  const file = `${name}.yaml`;
  return readDocument(DNA, file, (await openTemplates().read(file, DNA.limit)) ?? Buffer.alloc(0));
}

export const STARTER_LAYER = `# After a change: anamnesis update --apply. To see what is enforced: anamnesis dna explain.
version: "0.1.0"
id: project
name: This project
type: project
cascade:
  inherits: ["species:default"]
genes:
  shared_history:
    description: Leave what others have pulled as it is
    codons:
      - { type: threshold, condition: force_push == false }
      - { type: attract, target: a new commit that reverts }
contexts: {}
`;
