import { error, warning, type Finding } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import { groupBy, type Path } from "../../io/documents/values.js";
import { collectVariables, type Cascade, type Placed } from "./cascade.js";
import type { Layer } from "./layers.js";
import { listPlaceholders } from "./variables.js";
import { listWorkflows } from "./workflow-rules.js";

/** Each place where a layer names a gene, and whether it is an error that no layer has that gene. */
function* listGeneMentions({ value, isPersonal }: Layer): Iterable<{ gene: string; at: Path; isNeeded: boolean }> {
  // A personal layer serves many projects, and a marker may outlive its gene.
  const isNeeded = !isPersonal;
  const inList = (at: Path, genes: readonly string[] = []) =>
    genes.map((gene, index) => ({ gene, at: [...at, index], isNeeded }));
  for (const [name, { modifiers = [], activate_genes, deactivate_genes }] of Object.entries(value.contexts)) {
    yield* modifiers.map(({ gene }, index) => ({ gene, at: ["contexts", name, "modifiers", index, "gene"], isNeeded }));
    yield* inList(["contexts", name, "activate_genes"], activate_genes);
    yield* inList(["contexts", name, "deactivate_genes"], deactivate_genes);
  }
  for (const [name, { activates_genes, suppresses_genes }] of Object.entries(value.roles ?? {})) {
    yield* inList(["roles", name, "activates_genes"], activates_genes);
    yield* inList(["roles", name, "suppresses_genes"], suppresses_genes);
  }
  for (const [marker, { effects }] of (value.epigenetic?.markers ?? []).entries())
    for (const [index, { gene }] of effects.entries())
      yield { gene, at: ["epigenetic", "markers", marker, "effects", index, "gene"], isNeeded: false };
}

function checkLayerReferences(layer: Layer, { genes, roles }: Cascade, declared: readonly string[]): Finding[] {
  const { value, locate } = layer;
  const unknownGenes = [...listGeneMentions(layer)].flatMap(({ gene, at, isNeeded }) => {
    if (genes.has(gene)) return [];
    const hint = didYouMean(gene, genes.keys()) ?? "Define it under `genes`.";
    return [(isNeeded ? error : warning)("dna-gene-unknown", "No layer has this gene.", { ...locate(at), hint })];
  });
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
  const firstUses = groupBy(undeclared, ({ name }) => name).values();
  const unknownVariables = Array.from(firstUses, ([{ name, at }]) => {
    const hint = didYouMean(name, declared) ?? "Add it under `variables`, or give it with --var.";
    return warning("dna-variable-undeclared", `No layer declares the variable \`${name}\`.`, { ...locate(at), hint });
  });
  return [...unknownGenes, ...unknownRoles, ...unknownVariables];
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
