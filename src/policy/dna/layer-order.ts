import { error, warning, type Finding } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { compare, findReachable, findRepeats } from "../../io/documents/values.js";
import type { Layer } from "./layers.js";

/** The default species is built in and empty, since no project could take a threshold out of it. */
export const DEFAULT_SPECIES = "species:default";

/** In the order in which one type beats another at the same priority. */
const PRIORITIES = { species: 0, enterprise: 50, project: 100, personal: 100, context: 150, task: 200 };

export const getPriority = ({ value }: Layer): number => value.cascade.priority ?? PRIORITIES[value.type];

const getRank = ({ value, isPersonal }: Layer) =>
  Object.keys(PRIORITIES).indexOf(value.type) * 2 + Number(isPersonal === true);

const listNames = ({ value: { id, type } }: Layer) => [id, `${type}:${id}`];

/** The layers, lowest first. At one priority a child beats its parent, then a later type, then a later path. */
export function orderLayers(given: readonly Layer[]): { layers: Layer[]; findings: Finding[] } {
  const sorted = given.toSorted(
    (a, b) => getPriority(a) - getPriority(b) || getRank(a) - getRank(b) || compare(a.file, b.file),
  );
  const findings = findRepeats(sorted.map(({ value, isPersonal }) => `${isPersonal} ${value.id}`)).map((index) =>
    error("dna-duplicate", "Another layer has this id.", {
      ...sorted[index]?.locate(["id"]),
      hint: "Rename one of the two.",
    }),
  );

  const parents = new Map<Layer, Layer[]>();
  for (const layer of sorted) {
    const visible = sorted.filter((other) => layer.isPersonal === true || !other.isPersonal);
    const found = (layer.value.cascade.inherits ?? []).flatMap((name, index) => {
      const parent = visible.find((other) => listNames(other).includes(name));
      if (parent || name === DEFAULT_SPECIES) return parent ?? [];
      const hint =
        didYouMean(name, [DEFAULT_SPECIES, ...visible.flatMap(listNames)]) ??
        "Add that layer, or the fragment that ships it.";
      const entry = layer.locate(["cascade", "inherits", index]);
      findings.push(error("dna-parent-unknown", "No layer has this id.", { ...entry, hint }));
      return [];
    });
    parents.set(layer, found);
  }

  const placed = new Set<Layer>();
  const visited = new Set<Layer>();
  function place(layer: Layer): void {
    if (visited.has(layer)) return;
    visited.add(layer);
    const ancestors = findReachable(layer, (child) => parents.get(child) ?? []);
    const withHint = (hint: string) => ({ ...layer.locate(["cascade", "inherits"]), hint });
    if (ancestors.has(layer))
      findings.push(error("dna-cycle", "This layer inherits from itself.", withHint("Remove one of the parents.")));
    if (layer.value.cascade.inherits === undefined && layer.value.type !== "species") {
      const hint = `Write \`inherits: ["${DEFAULT_SPECIES}"]\`, or \`[]\` if it stands alone.`;
      findings.push(warning("dna-doubtful", "This layer does not say what it inherits.", withHint(hint)));
    }
    for (const ancestor of sorted)
      if (ancestors.has(ancestor) && getPriority(ancestor) === getPriority(layer)) place(ancestor);
    placed.add(layer);
  }
  sorted.forEach(place);
  return { layers: [...placed], findings };
}
