import { basename, relative } from "node:path";
import { findAgentfiles } from "../agentfile/discover.js";
import { newAgentfile } from "../agentfile/edit.js";
import type { Finding } from "../findings/finding.js";
import { attempt, refuse, Refusal } from "../findings/refusal.js";
import { command, ways } from "../findings/wording.js";
import type { AgentfileDocument, Tool } from "../generated/agentfile.js";
import { withRequirements, type Catalogue } from "../library/catalogue.js";
import { conflictsWith, type Fragment } from "../library/manifest.js";
import { missingParams } from "../library/params.js";
import { openCatalogue, type Project } from "../reconcile/plan.js";
import { AGENTFILE_NAMES } from "../tree/layout.js";
import { workTree } from "../tree/work-tree.js";
import { detectFragments, suggestionFinding, type Detected } from "./suggestions.js";
import { nearestHolding, startFolder, type Whereabouts } from "./workspace.js";

/** What `init` finds before anything is chosen. */
export interface Surroundings {
  readonly place: Omit<Project, "agentfile">;
  readonly catalogue: Catalogue;
  readonly base: Fragment;
  /** Those that can be installed as they are. */
  readonly detected: readonly Detected[];
  readonly findings: readonly Finding[];
}

export interface Answers {
  readonly name?: string;
  readonly tools: readonly Tool[];
  readonly fragments: readonly Fragment[];
  readonly declined?: AgentfileDocument["declined"];
}

export async function lookAround(where: Whereabouts): Promise<Surroundings> {
  const tree = workTree(startFolder(where));
  const [existing] = await findAgentfiles(tree);
  if (existing !== undefined) {
    refuse("agentfile-exists", "This project already has an Agentfile.", {
      file: existing,
      hint: command("update", "--apply"),
    });
  }
  const above = where.projectRoot === undefined ? nearestHolding(tree.root, AGENTFILE_NAMES) : undefined;
  if (above !== undefined) {
    refuse("agentfile-exists", `This folder belongs to the project in ${above}, which has an Agentfile.`, {
      hint: ways(
        ["make it a scope", `${command("add")} ID --scope ${relative(above, tree.root)}`],
        ["make it a project", command("init", "-C", ".")],
      ),
    });
  }

  const place = { tree, libraryFolders: where.library ?? [] };
  const catalogue = await openCatalogue(place);
  const base = await catalogue.get("base");
  const { detected: matching, findings } = await detectFragments(tree, catalogue, ["."], new Set(["base"]));
  const chosen = await withRequirements(catalogue, [base]);
  const detected: Detected[] = [];
  for (const candidate of matching) {
    const needed = await attempt(() => withRequirements(catalogue, [candidate.fragment]));
    const isReady = (fragment: Fragment) =>
      missingParams(fragment, {}).length === 0 && !chosen.some((other) => conflictsWith(fragment, other));
    if (needed instanceof Refusal || !needed.every(isReady)) findings.push(suggestionFinding(candidate));
    else {
      detected.push(candidate);
      chosen.push(...needed);
    }
  }
  return { place, catalogue, base, detected, findings };
}

/** The project as it will be once its first Agentfile is written. */
export async function newProject({ place, catalogue, base }: Surroundings, answers: Answers): Promise<Project> {
  const fragments = await withRequirements(catalogue, [base, ...answers.fragments]);
  const agentfile = newAgentfile({
    version: 1,
    project: { name: answers.name ?? (basename(place.tree.root) || "project") },
    tools: [...answers.tools],
    fragments: fragments.map(({ id, version }) => ({ id, version })),
    ...(answers.declined?.length && { declined: answers.declined }),
  });
  return { ...place, agentfile };
}
