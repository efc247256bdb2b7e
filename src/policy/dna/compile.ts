import { groupBy } from "../../io/documents/lists.js";
import { activate, type Situation } from "./activation.js";
import { cascade, collectVariables, type Cascade, type Placed } from "./cascade.js";
import { negated, parseCondition } from "./conditions.js";
import type { Guidance, Ir, Threshold } from "./ir.js";
import { getPriority, ordered } from "./layer-order.js";
import { locateInLayer, type Layer } from "./layers.js";
import { referenceFindings } from "./references.js";
import { fillVariables, fillVariablesDeep, type Values } from "./variables.js";

/** The layers in order and merged, with all that is wrong between them. */
export function mergeLayers(given: readonly Layer[]): Cascade {
  const { layers, findings } = ordered(given);
  const merged = cascade(layers);
  return { ...merged, findings: [...findings, ...merged.findings, ...referenceFindings(merged)] };
}

const valuesIn = (layers: readonly Layer[]) =>
  [...collectVariables(layers)].flatMap(([name, { value }]) => (value === undefined ? [] : [[name, value] as const]));

const whence = ({ layer, at }: Placed<unknown>) => locateInLayer(layer, at);

/** No gene's level bears on these, so nothing can switch one off. */
function thresholdsOf(merged: Cascade, { contexts }: Situation, values: Values): Threshold[] {
  const invariants = [...merged.genes].flatMap(([gene, { thresholds }]) =>
    thresholds.map((threshold): Threshold => {
      // Or a higher layer could relax it by a variable.
      const own = valuesIn(merged.layers.slice(0, merged.layers.indexOf(threshold.layer) + 1));
      const condition = fillVariables(threshold.value, new Map([...values, ...own])).trim();
      const comparison = parseCondition(condition);
      const violatedWhen = comparison ? negated(comparison) : null;
      return {
        type: "threshold",
        condition,
        reading: "invariant",
        violatedWhen,
        response: "block",
        gene,
        ...whence(threshold),
      };
    }),
  );
  const triggers = [...merged.contexts].flatMap(([context, { value, layer, at }]) =>
    (contexts.includes(context) ? (value.threshold_overrides ?? []) : []).map((override, index): Threshold => {
      const { condition, response = "block" } = fillVariablesDeep(override, values);
      const source = locateInLayer(layer, [...at, "threshold_overrides", index]);
      return {
        type: "threshold",
        condition,
        reading: "trigger",
        violatedWhen: parseCondition(condition) ?? null,
        response,
        context,
        ...source,
      };
    }),
  );
  const alike = groupBy([...invariants, ...triggers], ({ gene, context, condition, response }) =>
    JSON.stringify([gene, context, condition, response]),
  );
  return Array.from(alike.values(), ([lowest]) => lowest);
}

/** What is in force in a situation. `given` are the variables from the command line. */
export function compileIr(merged: Cascade, situation: Situation, given: Values = new Map()): Ir {
  const values = new Map([...valuesIn(merged.layers), ...given]);
  const expressions = activate(merged, situation);
  const genes = [...merged.genes]
    .map(([name, { description, tags }]) => ({
      name,
      description: fillVariables(description.value, values),
      tags,
      ...(expressions.get(name) ?? { level: 1, influences: [] }),
      ...whence(description),
    }))
    .sort((a, b) => b.level - a.level);
  const guidance = genes.flatMap(({ name: gene, level }) =>
    (level > 0 ? (merged.genes.get(gene)?.codons ?? []) : []).map((codon): Guidance => ({
      ...fillVariablesDeep(codon.value, values),
      gene,
      level,
      ...whence(codon),
    })),
  );
  return {
    irVersion: 1,
    layers: merged.layers.map((layer) => {
      const { id, name, type } = layer.value;
      return { id, name, type, priority: getPriority(layer), file: layer.file, personal: layer.isPersonal === true };
    }),
    contexts: Array.from(merged.contexts, ([name, context]) => ({
      name,
      description: fillVariablesDeep(context.value, values).description,
      active: situation.contexts.includes(name),
      ...whence(context),
    })),
    role: situation.role,
    variables: Object.fromEntries(values),
    genes,
    constraints: [...thresholdsOf(merged, situation, values), ...guidance],
    roles: Array.from(merged.roles, ([name, role]) => ({
      name,
      ...fillVariablesDeep(role.value, values),
      ...whence(role),
    })),
    workflows: Array.from(merged.workflows, ([key, workflow]) => ({
      key,
      ...fillVariablesDeep(workflow.value, values, ["command"]),
      ...whence(workflow),
    })),
    mcp: Array.from(merged.servers, ([name, server]) => ({
      name,
      ...fillVariablesDeep(server.value, values),
      ...whence(server),
    })),
  };
}
