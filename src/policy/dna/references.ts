import { error, warning, type Finding } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import { groupBy, type Path } from "../../io/documents/values.js";
import type { DnaDocument, Modifier } from "../../io/generated/intent-dna.js";
import { collectVariables, type Cascade, type Placed } from "./cascade.js";
import type { Layer } from "./layers.js";
import { listPlaceholders } from "./variables.js";
import { listWorkflows } from "./workflow-rules.js";

type Mention = readonly [name: string, at: Path];

const listNames = (at: Path, names: readonly string[] = []) =>
  names.map((name, index): Mention => [name, [...at, index]]);

const listModifiedGenes = (at: Path, modifiers: readonly Modifier[] = []) =>
  modifiers.map(({ gene }, index): Mention => [gene, [...at, index, "gene"]]);

const listSwitchedGenes = ({ contexts, roles = {} }: DnaDocument): Mention[] => [
  ...Object.entries(contexts).flatMap(([name, context]) => [
    ...listModifiedGenes(["contexts", name, "modifiers"], context.modifiers),
    ...listNames(["contexts", name, "activate_genes"], context.activate_genes),
    ...listNames(["contexts", name, "deactivate_genes"], context.deactivate_genes),
  ]),
  ...Object.entries(roles).flatMap(([name, role]) => [
    ...listNames(["roles", name, "activates_genes"], role.activates_genes),
    ...listNames(["roles", name, "suppresses_genes"], role.suppresses_genes),
  ]),
];

const listMarkedGenes = ({ epigenetic }: DnaDocument): Mention[] =>
  (epigenetic?.markers ?? []).flatMap(({ effects }, index) =>
    listModifiedGenes(["epigenetic", "markers", index, "effects"], effects),
  );

function checkLayerReferences(layer: Layer, { genes, roles }: Cascade, declared: readonly string[]): Finding[] {
  const { value, locate } = layer;
  const checkGenes = (mentions: readonly Mention[], report: typeof error) =>
    mentions
      .filter(([name]) => !genes.has(name))
      .map(([name, at]) =>
        report("dna-gene-unknown", "No layer has this gene.", {
          ...locate(at),
          hint: didYouMean(name, genes.keys()) ?? "Define it under `genes`.",
        }),
      );
  const unknownRoles = listWorkflows(value).flatMap(({ workflow, at }) =>
    workflow.steps.flatMap(({ role }, index) => {
      if (roles.has(role) || (value.namespace !== undefined && roles.has(`${value.namespace}_${role}`))) return [];
      const hint = didYouMean(role, [...Object.keys(value.roles ?? {}), ...roles.keys()]) ?? "Define it under `roles`.";
      const place = locate([...at, "steps", index, "role"]);
      return [error("dna-role-unknown", "No layer has this role.", { ...place, hint })];
    }),
  );
  const fillable = { ...value, variables: undefined, metadata: undefined, epigenetic: undefined };
  const undeclared = listPlaceholders(fillable).filter(({ name }) => !declared.includes(name));
  return [
    // A personal layer serves many projects, and a marker may outlive its gene.
    ...checkGenes(listSwitchedGenes(value), layer.isPersonal ? warning : error),
    ...checkGenes(listMarkedGenes(value), warning),
    ...unknownRoles,
    ...Array.from(
      groupBy(undeclared, ({ name }) => name),
      ([name, [{ at }]]) =>
        warning("dna-variable-undeclared", `No layer declares the variable \`${name}\`.`, {
          ...locate(at),
          hint: didYouMean(name, declared) ?? "Add it under `variables`, or give it with --var.",
        }),
    ),
  ];
}

/** Clients spell a name in their own ways, and two names must stay two. */
const checkNameClashes = (named: ReadonlyMap<string, Placed<unknown>>): Finding[] =>
  [...groupBy(named, ([name]) => slugify(name)).values()].flatMap(([[first], ...others]) =>
    others.map(([, { layer, at }]) =>
      error("dna-duplicate", `To some clients this name is the same as ${first}.`, {
        ...layer.locate(at, "key"),
        hint: "Rename one of the two.",
      }),
    ),
  );

/** The rules that need every layer. */
export function checkReferences(merged: Cascade): Finding[] {
  const declared = [...collectVariables(merged.layers).keys()];
  return [
    ...merged.layers.flatMap((layer) => checkLayerReferences(layer, merged, declared)),
    ...checkNameClashes(merged.roles),
    ...checkNameClashes(merged.workflows),
  ];
}
