import { readLock } from "../engine/state/lock.js";
import { refuse } from "../findings/finding.js";
import { command } from "../findings/wording.js";
import { spliceJson } from "../io/documents/json-splice.js";
import { readDocument } from "../io/documents/pipeline.js";
import { getOwn, sameValue, withEdits, withoutUndefined, type ValueEdit } from "../io/documents/values.js";
import { spliceYaml } from "../io/documents/yaml-splice.js";
import { readYamlValue } from "../io/documents/yaml.js";
import type { Marker, Modifier } from "../io/generated/intent-dna.js";
import { LOCK } from "../io/tree/layout.js";
import { planNewFile, type FileChange } from "../io/tree/overlay.js";
import { resolvePath, type Tree } from "../io/tree/tree.js";
import { DEFAULT_DECAY } from "./dna/activation.js";
import { DNA } from "./dna/format.js";
import { layerPaths } from "./dna/layer-files.js";
import type { Layer } from "./dna/layers.js";
import { draftBindings, listTemplateNames, readTemplate, STARTER_LAYER } from "./dna/templates.js";
import { BINDINGS, DNA_LAYERS } from "./layout.js";
import { parseNow, resolveName, type Policy } from "./policy.js";

/** A layer, from a template or else a small first one, and the bindings if there are none yet. */
export async function planStartingFiles(tree: Tree, template: string | undefined): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  const add = async (file: string, text: string) =>
    changes.push(await planNewFile(tree, file, text, ["This layer exists already.", "Edit it, or delete it first."]));
  if (template !== undefined) {
    const name = resolveName(template, await listTemplateNames(), "template", "usage");
    await add(`${DNA_LAYERS}/${name}.yaml`, (await readTemplate(name)).text);
  } else if ((await layerPaths(tree)).length === 0) await add(`${DNA_LAYERS}/project.yaml`, STARTER_LAYER);
  if (!(await tree.entry(BINDINGS))) await add(BINDINGS, await draftBindings(tree));
  return changes;
}

export interface MarkOptions {
  readonly action?: Modifier["action"];
  readonly factor?: string;
  readonly decay?: string;
  readonly trigger?: string;
  readonly id?: string;
  readonly layer?: string;
  readonly now?: string;
}

/** Of the layers that the team wrote itself, the highest that has the gene, or else of type `project`, or else of all. */
async function chooseLayerToMark({ tree, merged }: Policy, gene: string, wanted: string | undefined): Promise<Layer> {
  const committed = merged.layers.filter(({ isPersonal }) => !isPersonal);
  const ids = committed.map(({ value }) => value.id);
  const id = wanted === undefined ? undefined : resolveName(wanted, ids, "layer", "usage");
  const lock = await readLock(tree, LOCK);
  const candidates = committed.filter(({ file, value }) =>
    id === undefined ? !getOwn(lock?.value.units, file) : value.id === id,
  );
  return (
    candidates.findLast(({ value }) => getOwn(value.genes, gene)) ??
    candidates.findLast(({ value }) => value.type === "project") ??
    candidates.at(-1) ??
    refuse("dna-missing", "The project has no layer of its own to hold a marker.", {
      hint: command("dna", "init", "--template", "NAME"),
    })
  );
}

function parseNumber(text: string, option: string, isInRange: (value: number) => boolean, range: string): number {
  return /^\d*\.?\d+$/.test(text) && isInRange(Number(text))
    ? Number(text)
    : refuse("usage", `${option} takes a number ${range}.`, { hint: `For example: ${option} 0.8` });
}

/** Adds a marker to a layer, and keeps its other bytes. */
export async function addMarker(
  policy: Policy,
  typed: string,
  options: MarkOptions,
): Promise<{ marker: Marker; changes: FileChange[] }> {
  const { genes, markers } = policy.merged;
  const gene = resolveName(typed, [...genes.keys()], "gene", "dna-gene-unknown");
  const factor =
    options.factor === undefined ? undefined : parseNumber(options.factor, "--factor", (value) => value > 0, "above 0");
  const { action = (factor ?? 1) < 1 ? "suppress" : "amplify", decay = String(DEFAULT_DECAY), trigger } = options;
  const timestamp = new Date(parseNow(options)).toISOString().replace(/\.\d+/, "");
  // With the time in it, two branches do not pick the same id.
  const stem = `${gene}-${timestamp.replace(/\D/g, "")}`;
  let id = options.id ?? stem;
  for (let suffix = 2; options.id === undefined && markers.has(id); suffix++) id = `${stem}-${suffix}`;
  if (markers.has(id)) refuse("dna-duplicate", `A marker has the id ${id} already.`, { hint: "Give another --id." });
  const marker = {
    id,
    trigger,
    timestamp,
    decay: parseNumber(decay, "--decay", (value) => value <= 1, "from 0 to 1"),
    effects: [{ gene, action, factor }],
  };

  const { file, text } = await chooseLayerToMark(policy, gene, options.layer);
  const edit: ValueEdit = { kind: "append", path: ["epigenetic", "markers"], value: withoutUndefined(marker) };
  const edited = file.endsWith(".json") ? spliceJson(text, edit) : spliceYaml(text, [edit]);
  if (!sameValue(readYamlValue(edited), withEdits(readYamlValue(text), [edit])))
    refuse("entry-edit-failed", "A marker cannot be added here without changing something else too.", {
      file,
      hint: "Add it by hand.",
    });
  // Refuses if the marker has made the layer invalid.
  readDocument(DNA, file, Buffer.from(edited));
  return { marker, changes: [{ path: await resolvePath(policy.tree, file), bytes: Buffer.from(edited) }] };
}
