import { error, warning, type Finding } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/lists.js";
import { slugify } from "../../io/documents/names.js";
import type { Path } from "../../io/documents/values.js";
import { collectVariables, type Cascade, type Placed } from "./cascade.js";
import type { Layer } from "./layers.js";
import { placeholdersIn } from "./variables.js";
import { workflowsIn } from "./workflow-rules.js";

type Mention = readonly [name: string, at: Path];

function genesNamedIn({ value: { contexts, roles = {} } }: Layer): Mention[] {
  const inLists = <T>(at: Path, holder: T, ...fields: (keyof T & string)[]) =>
    fields.flatMap((field) =>
      [holder[field] ?? []].flat().map((name, index): Mention => [String(name), [...at, field, index]]),
    );
  return [
    ...Object.entries(contexts).flatMap(([name, context]) => [
      ...(context.modifiers ?? []).map(({ gene }, index): Mention => [
        gene,
        ["contexts", name, "modifiers", index, "gene"],
      ]),
      ...inLists(["contexts", name], context, "activate_genes", "deactivate_genes"),
    ]),
    ...Object.entries(roles).flatMap(([name, role]) =>
      inLists(["roles", name], role, "activates_genes", "suppresses_genes"),
    ),
  ];
}

const genesMarkedIn = ({ value }: Layer): Mention[] =>
  (value.epigenetic?.markers ?? []).flatMap(({ effects }, marker) =>
    effects.map(({ gene }, index): Mention => [gene, ["epigenetic", "markers", marker, "effects", index, "gene"]]),
  );

function layerFindings(layer: Layer, { genes, roles }: Cascade, declared: readonly string[]): Finding[] {
  const { value, locate } = layer;
  const unknownGenes = (mentions: readonly Mention[], report: typeof error) =>
    mentions
      .filter(([name]) => !genes.has(name))
      .map(([name, at]) =>
        report("dna-gene-unknown", "No layer has this gene.", {
          ...locate(at),
          hint: didYouMean(name, genes.keys()) ?? "Define it under `genes`.",
        }),
      );
  const unknownRoles = workflowsIn(value).flatMap(({ workflow, at }) =>
    workflow.steps.flatMap(({ role }, index) => {
      if (roles.has(role) || (value.namespace !== undefined && roles.has(`${value.namespace}_${role}`))) return [];
      const hint = didYouMean(role, [...Object.keys(value.roles ?? {}), ...roles.keys()]) ?? "Define it under `roles`.";
      return [
        error("dna-role-unknown", "No layer has this role.", { ...locate([...at, "steps", index, "role"]), hint }),
      ];
    }),
  );
  const undeclared = placeholdersIn({
    ...value,
    variables: undefined,
    metadata: undefined,
    epigenetic: undefined,
  }).filter(({ name }) => !declared.includes(name));
  return [
    // A personal layer serves many projects, and a marker may outlive its gene.
    ...unknownGenes(genesNamedIn(layer), layer.isPersonal ? warning : error),
    ...unknownGenes(genesMarkedIn(layer), warning),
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
const clashes = (named: ReadonlyMap<string, Placed<unknown>>): Finding[] =>
  [...groupBy(named, ([name]) => slugify(name)).values()].flatMap(([[first], ...others]) =>
    others.map(([, { layer, at }]) =>
      error("dna-duplicate", `To some clients this name is the same as ${first}.`, {
        ...layer.locate(at, "key"),
        hint: "Rename one of the two.",
      }),
    ),
  );

/** The rules that need every layer. */
export function referenceFindings(merged: Cascade): Finding[] {
  const declared = [...collectVariables(merged.layers).keys()];
  return [
    ...merged.layers.flatMap((layer) => layerFindings(layer, merged, declared)),
    ...clashes(merged.roles),
    ...clashes(merged.workflows),
  ];
}
