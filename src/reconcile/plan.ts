import type { Agentfile } from "../agentfile/format.js";
import { appliesTo, isLocked, type Override, overridesOf } from "../agentfile/overrides.js";
import { missingScopes } from "../agentfile/scope-folders.js";
import { distinct, type Finding, warning } from "../findings/finding.js";
import { refuseErrors } from "../findings/refusal.js";
import { command, didYouMean } from "../findings/wording.js";
import { ignoredAmong } from "../git/ignored.js";
import { type Catalogue, catalogueOf } from "../library/catalogue.js";
import { openLibraries } from "../library/libraries.js";
import { RENDERER_VERSION } from "../render/uses.js";
import type { WorkTree } from "../tree/work-tree.js";
import type { VersionContext } from "./choose-version.js";
import { type Claims, settleClaims } from "./claims.js";
import { unknownRegions } from "./drift.js";
import { refuseCollisions } from "./host-paths.js";
import { readRecords, type Records } from "./records.js";
import { recoverBases } from "./recover-bases.js";
import { relationFindings } from "./relations.js";
import { type Rendering, renderUses, type Selection } from "./renderings.js";
import { type Survey, surveyUnits } from "./survey.js";
import { planUnit, type UnitPlan } from "./unit-plan.js";

export interface Project {
  readonly tree: WorkTree;
  /** It may hold edits that are not on disk yet; applying the plan writes them. */
  readonly agentfile: Agentfile;
  /** The `--library` folders. */
  readonly libraryFolders: readonly string[];
}

export interface PlanOptions {
  /** Plan these uses alone. The others stay as they are. */
  readonly only?: Selection;
  /** The ids given to `update`. */
  readonly named?: readonly string[];
  readonly bumpPinned?: boolean;
  /** Stands in for the locks on disk. */
  readonly records?: Records;
  /** Stands in for the libraries on disk. */
  readonly catalogue?: Catalogue;
}

/** What an update would do, as plain data. `status`, the dry run, JSON and the interactive session are views of it. */
export interface Plan {
  readonly project: Project;
  readonly options: PlanOptions;
  readonly catalogue: Catalogue;
  readonly renderings: readonly Rendering[];
  readonly claims: Claims;
  readonly survey: Survey;
  readonly overrides: readonly Override[];
  readonly units: readonly UnitPlan[];
  /** The hosts that git ignores. */
  readonly personalHosts: ReadonlySet<string>;
  readonly findings: readonly Finding[];
  readonly updateCommand: VersionContext["updateCommand"];
}

export const openCatalogue = async ({ tree, libraryFolders }: Omit<Project, "agentfile">): Promise<Catalogue> =>
  catalogueOf(await openLibraries(tree, libraryFolders));

function unknownOverrides(agentfile: Agentfile, overrides: readonly Override[], survey: Survey): Finding[] {
  const units = [...survey.units.values()];
  return overrides
    .filter((override) => !units.some(({ address }) => appliesTo(override, address)))
    .map(({ target, at }) =>
      warning("override-unknown", `This override names ${target}, which anamnesis does not manage.`, {
        ...agentfile.locate(at),
        hint: didYouMean(target, [...survey.units.keys(), ...survey.hosts.keys()]) ?? "Remove the override.",
      }),
    );
}

export async function planProject(project: Project, options: PlanOptions = {}): Promise<Plan> {
  const { tree, agentfile, libraryFolders } = project;
  const records = options.records ?? (await readRecords(tree));
  const selected = options.only ?? (() => true);
  const context: VersionContext = {
    agentfile,
    catalogue: options.catalogue ?? (await openCatalogue(project)),
    bumpPinned: options.bumpPinned ?? false,
    named: new Set(options.named),
    rendererIsNewer: (records.lock?.value.rendererVersion ?? 0) > RENDERER_VERSION,
    updateCommand: (...words) =>
      command("update", ...words, "--apply", ...libraryFolders.flatMap((folder) => ["--library", folder])),
  };

  const renderings = await renderUses(records, selected, context);
  refuseErrors(await relationFindings(renderings, selected, context));
  const claims = settleClaims(renderings, records);
  const wanted = [...claims.byUnit.values()].flatMap(({ rendered }) =>
    rendered && !rendered.disabled ? [rendered.address] : [],
  );
  await refuseCollisions(tree, wanted);

  const found = await surveyUnits(records, wanted);
  refuseErrors(found.broken);
  const survey = await recoverBases(found, tree.root, (id) => claims.byUnit.get(id)?.rendered?.content);
  const overrides = await overridesOf(tree, agentfile);

  const units = [...survey.units.values()].flatMap((unit) => {
    const claim = claims.byUnit.get(unit.id);
    const isInPlay = claim
      ? claim.rendered
      : unit.record && selected({ scope: unit.record.scope, id: unit.record.fragment });
    return (isInPlay && planUnit(unit, claim, isLocked(overrides, unit.address))) || [];
  });

  const findings = distinct([
    ...renderings.flatMap((rendering) => rendering.findings),
    ...claims.findings,
    ...(options.only
      ? []
      : [
          ...(await missingScopes(tree, agentfile)).values(),
          ...unknownRegions(survey, overrides),
          ...unknownOverrides(agentfile, overrides, survey),
        ]),
  ]);
  const personalHosts = await ignoredAmong(tree, [...survey.hosts.keys()]);
  const { catalogue, updateCommand } = context;
  return {
    project,
    options,
    catalogue,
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
