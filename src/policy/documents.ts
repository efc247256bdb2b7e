import { defineKind, type Kind, type Kinds, type Subject } from "../contracts/validation/kind.js";
import type { Finding } from "../findings/finding.js";
import { readDocument } from "../io/documents/pipeline.js";
import { isWithin } from "../io/tree/tree.js";
import { BINDINGS_FORMAT } from "./dna/bindings.js";
import { DEFAULT_SPECIES } from "./dna/cascade.js";
import { mergeLayers } from "./dna/compile.js";
import { DNA } from "./dna/format.js";
import { readCommittedLayers, type Layer } from "./dna/layers.js";
import { DNA_LAYERS } from "./layout.js";

/** A layer's references are judged with the project's other layers, as if it were one of them. */
async function checkLayerInProject(layer: Layer, { tree }: Subject): Promise<Finding[]> {
  const others = (await readCommittedLayers(tree)).layers.filter(({ file }) => file !== layer.file);
  const isInstalled = isWithin(tree.name(DNA_LAYERS), layer.file);
  const kept = others.filter(({ value }) => isInstalled || value.id !== layer.value.id);
  return mergeLayers([...kept, layer]).findings.filter(({ file }) => file === layer.file);
}

function checkLayerAlone(file: string, bytes: Buffer): Finding[] {
  const layer = readDocument(DNA, file, bytes);
  const standsAlone = (layer.value.cascade.inherits ?? []).every((name) => name === DEFAULT_SPECIES);
  return [...(layer.warnings ?? []), ...(standsAlone ? mergeLayers([layer]).findings : [])];
}

const LAYER_KIND: Kind = {
  ...defineKind(DNA, checkLayerInProject),
  schemaId: "urn:anamnesis:schema:intent-dna:0.1.0",
  paths: /(?:^|\/)\.anamnesis\/dna\/[^/.][^/]*\.(?:ya?ml|json)$/,
  alone: checkLayerAlone,
};

const BINDINGS_KIND: Kind = {
  ...defineKind(BINDINGS_FORMAT),
  schemaId: "urn:anamnesis:schema:bindings:1",
  paths: /(?:^|\/)\.anamnesis\/bindings\.yaml$/,
};

/** The documents of a policy, by the name that `validate --type` takes. */
export const POLICY_KINDS: Kinds = new Map(Object.entries({ "intent-dna": LAYER_KIND, bindings: BINDINGS_KIND }));
