import { renderDerived } from "../../contracts/deepschema/generator.js";
import { warning, type Finding } from "../../findings/finding.js";
import { attempt, mapOrRefuse, Refusal, refuseErrors } from "../../findings/refusal.js";
import { sha256 } from "../../io/documents/text.js";
import { asSet, sameValue } from "../../io/documents/values.js";
import type { FragmentRecord } from "../../io/generated/lock.js";
import type { Tree } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { findMissingScopes } from "../../sources/agentfile/scope-folders.js";
import type { Fragment } from "../../sources/library/manifest.js";
import { paramFindings } from "../../sources/library/params.js";
import { sourceHash } from "../../sources/library/sources.js";
import { findInstalled } from "../state/lock.js";
import type { Locks } from "../state/read-locks.js";
import { renderBuiltIn } from "./built-in.js";
import { chooseVersion, type VersionContext } from "./choose-version.js";
import { renderFragment } from "./fragment.js";
import { isDerived, type FragmentRequest, type ListedRequest } from "./requests.js";
import type { RenderedUnit } from "./unit.js";

export interface Fresh {
  readonly fragment?: Fragment;
  /** Their hosts' paths are resolved. */
  readonly units: readonly RenderedUnit[];
  readonly entry: FragmentRecord;
}

/** What becomes of one use of a fragment. Without `fresh`, what is installed stays as it is. */
export interface Rendering {
  readonly request: FragmentRequest;
  readonly installed: FragmentRecord | undefined;
  readonly fresh?: Fresh;
  readonly findings: readonly Finding[];
}

export type Selection = (use: { readonly scope: string; readonly id: string }) => boolean;

/** A client's limit is worth hearing of when a fragment arrives or changes, and not on every run. */
function withoutOldNotes(findings: readonly Finding[], entry: FragmentRecord, locked: FragmentRecord | undefined) {
  const isNews = entry.sourceHash !== locked?.sourceHash || !sameValue(entry.inputs, locked.inputs);
  return findings.filter(({ code }) => isNews || code !== "client-limit");
}

async function renderListed(use: ListedRequest, locked: FragmentRecord | undefined, context: VersionContext) {
  const { fragment, findings } = await chooseVersion(use, locked, context);
  if (!fragment) return { findings };
  findings.push(...(await paramFindings(fragment, use.inputs.params ?? {}, context.agentfile, use.at)));
  refuseErrors(findings);
  const { units, sources, findings: more } = await renderFragment(fragment, use);
  const { version, library } = fragment;
  const entry = {
    inputs: use.inputs,
    library: library.name,
    sourceHash: await sourceHash(fragment, sources),
    sources: asSet(sources),
    version,
  };
  return { fresh: { fragment, units, entry }, findings: [...findings, ...withoutOldNotes(more, entry, locked)] };
}

async function renderOwn(
  use: Exclude<FragmentRequest, ListedRequest>,
  locked: FragmentRecord | undefined,
  context: VersionContext,
  trees: Trees,
) {
  const place = () => context.agentfile.locate(use.at);
  if (locked && context.rendererIsNewer && !context.named.has(use.id)) {
    const message = `${use.id} stays as it is: a newer anamnesis rendered it.`;
    return { findings: [warning("renderer-newer", message, { ...place(), hint: "Upgrade anamnesis." })] };
  }
  const rendered = isDerived(use)
    ? await attempt(() => renderDerived(use, trees.sources, trees.disk, place))
    : { units: await renderBuiltIn(trees.disk, use, place), sourceHash: sha256(""), findings: [] };
  if (rendered instanceof Refusal) {
    // A source in conflict is a unit too, and this very run may be about to settle it.
    if (rendered.findings.every(({ code }) => code === "conflict-markers")) return { findings: rendered.findings };
    throw rendered;
  }
  const { units, findings, sourceHash: hash } = rendered;
  const entry = { inputs: use.inputs, library: "built-in", sourceHash: hash, sources: {}, version: use.version };
  return { fresh: { units, entry }, findings: withoutOldNotes(findings, entry, locked) };
}

export interface Trees {
  readonly disk: WorkTree;
  /** What the derived uses are rendered from. */
  readonly sources: Tree;
}

/** Renders the selected among `uses`. Every problem among them is reported at once. */
export async function renderUses(
  uses: readonly FragmentRequest[],
  selected: (use: FragmentRequest) => boolean,
  records: Locks,
  context: VersionContext,
  trees: Trees,
): Promise<Rendering[]> {
  const missing = await findMissingScopes(records.tree, context.agentfile);

  return mapOrRefuse(uses, async (use): Promise<Rendering> => {
    const locked = findInstalled(records.lock, use.scope, use.id);
    const noFolder = missing.get(use.scope);
    if (!selected(use)) return { request: use, installed: locked, findings: [] };
    if (noFolder) return { request: use, installed: locked, findings: [noFolder] };

    const { fresh, findings }: Pick<Rendering, "fresh" | "findings"> =
      use.kind === "fragment" ? await renderListed(use, locked, context) : await renderOwn(use, locked, context, trees);
    const units: RenderedUnit[] = [];
    for (const unit of fresh?.units ?? []) {
      units.push({ ...unit, address: await records.resolve(unit.address, () => ({ file: unit.address.file })) });
    }
    return { request: use, installed: locked, fresh: fresh && { ...fresh, units }, findings };
  });
}
