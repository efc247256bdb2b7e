import { readAgentfileIfAny } from "../../engine/project.js";
import { transact } from "../../engine/write/write.js";
import { command } from "../../findings/wording.js";
import { workTree } from "../../io/tree/work-tree.js";
import { listTemplateNames, readTemplate } from "../../policy/dna/templates.js";
import { addMarker, planStartingFiles, type MarkOptions } from "../../policy/edit.js";
import { findDnaRoot } from "../../policy/layout.js";
import { requirePolicy } from "../../policy/policy.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import { describeWrite, type Report } from "../../terminal/report.js";
import type { GlobalOptions } from "../define.js";

export interface DnaEditFlags extends GlobalOptions, MarkOptions {
  readonly template?: string;
}

export async function listTemplates(): Promise<Report> {
  const describe = async (name: string) => ({ name, description: (await readTemplate(name)).value.description });
  const templates = await Promise.all((await listTemplateNames()).map(describe));
  const width = Math.max(...templates.map(({ name }) => name.length));
  return {
    findings: [],
    json: { templates },
    body: templates.map(({ name, description = "" }) => `${paint("bold", name.padEnd(width))}  ${description}`),
    closing: [`Start from one with: ${command("dna", "init", "--template", "NAME")}`],
  };
}

export function initDna(flags: DnaEditFlags): Promise<Report> {
  const root = findDnaRoot(flags);
  return transact(root, "dna init", async (write) => {
    const tree = workTree(root);
    const changes = await planStartingFiles(tree, flags.template);

    const backup = await write(tree, changes);
    const next = (await readAgentfileIfAny(tree))
      ? command("update", "--apply", "--trust")
      : command("init", "--trust");
    const closing =
      backup === undefined
        ? ["Nothing to change."]
        : [...describeWrite(changes, backup), `Read and adapt that, then run: ${next}`];
    return { findings: [], json: { files: changes.map(({ path }) => path), backup }, closing };
  });
}

export function mark(gene: string, flags: DnaEditFlags): Promise<Report> {
  const root = findDnaRoot(flags);
  return transact(root, `dna mark ${gene}`, async (write) => {
    const policy = await requirePolicy(root);
    const { marker, changes } = await addMarker(policy, gene, flags);

    const backup = await write(policy.tree, changes);
    const effect = toPrintable(`Agents hear of ${marker.id} from their next session on.`);
    const closing = [...describeWrite(changes, backup ?? ""), effect];
    return { findings: [], json: { marker, files: changes.map(({ path }) => path), backup }, closing };
  });
}
