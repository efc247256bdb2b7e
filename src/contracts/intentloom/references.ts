import { posix } from "node:path";
import { error, type Finding } from "../../findings/finding.js";
import { command, didYouMean } from "../../findings/wording.js";
import type { ValidDocument } from "../../io/documents/pipeline.js";
import type { FeatureBrief } from "../../io/generated/feature-brief.js";
import type { TechnicalDebt } from "../../io/generated/technical-debt.js";
import { entryThrough } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import { findDocumentRoot } from "./common.js";

/** What a path in the document at `from` leads to, if that is in the project. */
const entryAt = async (tree: Tree, from: string, path: string) =>
  entryThrough(tree, posix.join(await findDocumentRoot(tree, from), path));

export async function packFindings(
  { value, locate }: ValidDocument<FeatureBrief>,
  tree: Tree,
  path: string,
): Promise<Finding[]> {
  if ((await entryAt(tree, path, value.contextPack))?.kind === "file") return [];
  const hint = `Give its path from the project's root, or start one: ${command("new", "context-pack", value.id)}`;
  return [
    error("feature-reference-missing", "There is no context pack at this path.", { ...locate(["contextPack"]), hint }),
  ];
}

export function featureFindings(
  { value, locate }: ValidDocument<{ relatedFeature: string }>,
  known: readonly string[],
): Finding[] {
  if (known.includes(value.relatedFeature)) return [];
  const hint =
    didYouMean(value.relatedFeature, known) ?? `Correct it, or start a brief: ${command("new", "feature-brief", "ID")}`;
  return [error("feature-reference-missing", "No feature brief has this id.", { ...locate(["relatedFeature"]), hint })];
}

export async function relatedFileFindings(
  { value, locate }: ValidDocument<TechnicalDebt>,
  tree: Tree,
  path: string,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, related] of value.relatedFiles.entries()) {
    // A glob is a path to the schema, and stands here for the folder in which it starts.
    if (await entryAt(tree, path, related.replace(/[^/]*\*[^]*/, ""))) continue;
    const place = { ...locate(["relatedFiles", index]), pointer: "/relatedFiles", hint: "Correct it, or remove it." };
    findings.push(error("related-file-missing", `\`relatedFiles[${index}]\` is not in the project.`, place));
  }
  return findings;
}
