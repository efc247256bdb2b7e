import { paint, printable } from "../../display/printable.js";
import { writtenLines } from "../../display/settlement.js";
import { templateNames, templateOf } from "../../dna/templates.js";
import { command } from "../../findings/wording.js";
import { type MarkOptions, startingFiles, withMarker } from "../../operations/dna-edit.js";
import { requirePolicy } from "../../operations/dna.js";
import { agentfileIn, dnaRoot } from "../../operations/workspace.js";
import { writeChanges } from "../../reconcile/writer/write.js";
import { workTree } from "../../tree/work-tree.js";
import type { GlobalOptions, Report } from "../report.js";
import { afterRecovery } from "../writing.js";

export interface DnaEditFlags extends GlobalOptions, MarkOptions {
  readonly template?: string;
}

export async function listTemplates(): Promise<Report> {
  const templates = await Promise.all(
    (await templateNames()).map(async (name) => ({ name, description: (await templateOf(name)).value.description })),
  );
  const width = Math.max(...templates.map(({ name }) => name.length));
  return {
    findings: [],
    json: { templates },
    body: templates.map(({ name, description = "" }) => `${paint("bold", name.padEnd(width))}  ${description}`),
    closing: [`Start from one with: ${command("dna", "init", "--template", "NAME")}`],
  };
}

export function initDna(flags: DnaEditFlags): Promise<Report> {
  const root = dnaRoot(flags);
  return afterRecovery(root, async () => {
    const tree = workTree(root);
    const [changes, { value, retention }] = [await startingFiles(tree, flags.template), await agentfileIn(tree)];
    const backup = await writeChanges(tree, { command: "dna init", changes, retention });
    const next = value
      ? command("update", "--apply", "--allow-exec-adapters")
      : command("init", "--allow-exec-adapters");
    const closing =
      backup === undefined
        ? ["Nothing to change."]
        : [...writtenLines(changes, backup), `Read and adapt that, then run: ${next}`];
    return { findings: [], json: { files: changes.map(({ path }) => path), backup }, closing };
  });
}

export function mark(gene: string, flags: DnaEditFlags): Promise<Report> {
  const root = dnaRoot(flags);
  return afterRecovery(root, async () => {
    const policy = await requirePolicy(root);
    const [{ marker, changes }, { retention }] = [
      await withMarker(policy, gene, flags),
      await agentfileIn(policy.tree),
    ];
    const backup = await writeChanges(policy.tree, { command: `dna mark ${gene}`, changes, retention });
    return {
      findings: [],
      json: { marker, files: changes.map(({ path }) => path), backup },
      closing: [
        ...writtenLines(changes, backup ?? ""),
        printable(`Agents hear of ${marker.id} from their next session on.`),
      ],
    };
  });
}
