import { SOURCE_FOLDERS } from "../contracts/deepschema/generator.js";
import { distinct, info, warning, type Finding } from "../findings/finding.js";
import { refuseErrors } from "../findings/refusal.js";
import { command, didYouMean, libraryWords } from "../findings/wording.js";
import { ignoredAmong } from "../io/git/ignored.js";
import { ORIGINAL_MANIFEST } from "../io/tree/layout.js";
import { overlay, type FileChange } from "../io/tree/overlay.js";
import { isWithin } from "../io/tree/paths.js";
import type { WorkTree } from "../io/tree/work-tree.js";
import type { Agentfile } from "../sources/agentfile/format.js";
import { appliesTo, isFrozen, readOverrides, type Override } from "../sources/agentfile/overrides.js";
import { findMissingScopes } from "../sources/agentfile/scope-folders.js";
import { createCatalogue, type Catalogue } from "../sources/library/catalogue.js";
import { findUnknownRegions } from "./check/drift.js";
import type { Pins } from "./check/pins.js";
import { isSource, sourceChanges } from "./plan/derived-sources.js";
import { assignOwners, type Claims } from "./plan/owners.js";
import { planUnit, type PlannedUnit } from "./plan/plan.js";
import { resolveUnit } from "./plan/resolve-unit.js";
import type { VersionContext } from "./render/choose-version.js";
import { openLibraries, type LibrarySources, type OpenedLibraries } from "./render/open-libraries.js";
import { relationFindings } from "./render/relations.js";
import { renderUses, type Rendering, type Selection } from "./render/render.js";
import { isDerived, listRequests, RENDERER_VERSION, type FragmentRequest } from "./render/requests.js";
import { requestKey } from "./state/lock.js";
import { readLocks, type Locks } from "./state/read-locks.js";
import { readState, type ProjectState } from "./state/read-state.js";
import { recoverBases } from "./state/recover-bases.js";
import { refuseCollisions } from "./state/unit-paths.js";
import { withLeftovers } from "./takeover/leftovers.js";

export interface Project extends LibrarySources {
  /** It may hold edits that are not on disk yet; applying the plan writes them. */
  readonly agentfile: Agentfile;
}

export interface PlanOptions {
  /** Plan these uses alone. The others stay as they are. */
  readonly only?: Selection;
  /** The ids given to `update`. */
  readonly named?: readonly string[];
  readonly bumpPinned?: boolean;
  /** Stands in for the locks on disk. */
  readonly records?: Locks;
  /** Stands in for the libraries that the project names. */
  readonly libraries?: OpenedLibraries;
  /** What the run does to the sources of the derived uses, where that is known. */
  readonly assumed?: readonly FileChange[];
}

/** What an update would do, as plain data. `status`, the dry run, JSON and the interactive session are views of it. */
export interface Plan {
  readonly project: Project;
  /** With what was read and assumed, so that it can be planned again from the same. */
  readonly options: PlanOptions;
  readonly catalogue: Catalogue;
  readonly pins: Pins;
  readonly renderings: readonly Rendering[];
  readonly claims: Claims;
  readonly survey: ProjectState;
  readonly overrides: readonly Override[];
  readonly units: readonly PlannedUnit[];
  /** The hosts that git ignores. */
  readonly personalHosts: ReadonlySet<string>;
  readonly findings: readonly Finding[];
  readonly updateCommand: VersionContext["updateCommand"];
}

function unknownOverrides(agentfile: Agentfile, overrides: readonly Override[], survey: ProjectState): Finding[] {
  const units = [...survey.units.values()];
  return overrides
    .filter((override) => !units.some(({ address }) => appliesTo(override, address)))
    .map(({ target, at }) =>
      warning("override-unknown", `This override names ${target}, which anamnesis does not manage.`, {
        ...agentfile.locate(at),
        hint: didYouMean(target, [...survey.units.keys(), ...survey.files.keys()]) ?? "Remove the override.",
      }),
    );
}

const takeoverNotice = ({ updateCommand }: VersionContext) =>
  info("taken-over", "The original anamnesis managed this project, so its manifest stands in for the lock.", {
    file: ORIGINAL_MANIFEST,
    hint: `It is not read after \`${updateCommand()}\`, and can then be deleted.`,
  });

async function planUnits(
  renderings: readonly Rendering[],
  selected: Selection,
  records: Locks,
  tree: WorkTree,
  overrides: readonly Override[],
): Promise<Pick<Plan, "claims" | "survey" | "units">> {
  const claims = assignOwners(renderings, records);
  const wanted = [...claims.byUnit.values()].flatMap(({ rendered }) =>
    rendered && !rendered.disabled ? [rendered.address] : [],
  );
  await refuseCollisions(tree, wanted);

  const found = await readState(records, wanted);
  refuseErrors(found.broken);
  const survey = await recoverBases(found, tree.root, (id) => claims.byUnit.get(id)?.rendered?.content);

  const rendered = renderings.flatMap(({ request: use, fresh }) => (fresh ? [use] : []));
  const renderedKeys = new Set(rendered.map(requestKey));
  const planned = [...survey.units.values()].flatMap((unit) => {
    const claim = claims.byUnit.get(unit.id);
    const owner = unit.record && { scope: unit.record.scope, id: unit.record.fragment };
    const isInPlay = claim ? claim.rendered : owner && (selected(owner) || renderedKeys.has(requestKey(owner)));
    return (isInPlay && planUnit(unit, claim, isFrozen(overrides, unit.address))) || [];
  });
  return { claims, survey, units: withLeftovers(planned, new Set(rendered.map(({ id }) => id))) };
}

/** What becomes of the derived uses' sources if everything is allowed. */
const hopedFor = (units: readonly PlannedUnit[]) =>
  sourceChanges(units.map((unit) => resolveUnit(unit, { byUnit: new Map(), allowed: () => true })));

export async function planProject(project: Project, options: PlanOptions = {}): Promise<Plan> {
  const { tree, agentfile, libraryFolders } = project;
  const records = options.records ?? (await readLocks(tree));
  const selected = options.only ?? (() => true);
  const opened = options.libraries ?? (await openLibraries(project, records.lock?.value.libraries ?? {}));
  const context: VersionContext = {
    agentfile,
    catalogue: createCatalogue(opened.libraries),
    bumpPinned: options.bumpPinned ?? false,
    named: new Set(options.named),
    rendererIsNewer: (records.lock?.value.rendererVersion ?? 0) > RENDERER_VERSION,
    updateCommand: (...words) => command("update", ...words, "--apply", ...libraryWords(libraryFolders)),
  };

  const overrides = await readOverrides(tree, agentfile);
  const uses = listRequests(agentfile.value);

  const listed = await renderUses(
    uses.filter((use) => !isDerived(use)),
    selected,
    records,
    context,
    { disk: tree, sources: tree },
  );
  refuseErrors(await relationFindings(listed, selected, context));
  const files = [...listed.flatMap(({ fresh }) => fresh?.units ?? []), ...records.units.values()].map(
    ({ address }) => address.file,
  );
  const assumed =
    options.assumed ??
    (files.some(isSource) ? hopedFor((await planUnits(listed, selected, records, tree, overrides)).units) : []);
  const follows = (use: FragmentRequest) =>
    isDerived(use) && assumed.some(({ path }) => isWithin(SOURCE_FOLDERS[use.kind], path));
  const trees = { disk: tree, sources: overlay(tree, assumed) };
  const derived = await renderUses(
    uses.filter(isDerived),
    (use) => selected(use) || follows(use),
    records,
    context,
    trees,
  );

  const renderings = [...listed, ...derived];
  const { claims, survey, units } = await planUnits(renderings, selected, records, tree, overrides);

  const findings = distinct([
    ...(records.lock?.madeBy === "takeover" ? [takeoverNotice(context)] : []),
    ...opened.findings,
    ...renderings.flatMap((rendering) => rendering.findings),
    ...claims.findings,
    ...(options.only
      ? []
      : [
          ...(await findMissingScopes(tree, agentfile)).values(),
          ...findUnknownRegions(survey, overrides),
          ...unknownOverrides(agentfile, overrides, survey),
        ]),
  ]);
  const personalHosts = await ignoredAmong(tree, [...survey.files.keys()]);
  const { catalogue, updateCommand } = context;
  return {
    project,
    options: { ...options, records, libraries: opened, assumed },
    catalogue,
    pins: opened.pins,
    renderings,
    claims,
    survey,
    overrides,
    units,
    personalHosts,
    findings,
    updateCommand,
  };
}
