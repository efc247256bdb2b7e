import { paint, printable } from "../../terminal/printable.js";
import { writtenLines } from "../../terminal/changes.js";
import { templateNames, templateOf } from "../../policy/dna/templates.js";
import { command } from "../../findings/wording.js";
import { type MarkOptions, startingFiles, withMarker } from "../../policy/edit.js";
import { requirePolicy } from "../../policy/policy.js";
import { agentfileIn, dnaRoot } from "../../engine/project.js";
import { writeChanges } from "../../engine/write/write.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery } from "../update/output.js";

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
