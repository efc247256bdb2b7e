import { posix } from "node:path";
import { AGENTFILE } from "../../sources/agentfile/format.js";
import { TOOLS } from "../../sources/agentfile/versions.js";
import { schemaAt } from "../../contracts/deepschema/discovery.js";
import { DEEPSCHEMA, targetOf } from "../../contracts/deepschema/manifest.js";
import { soundnessFindings } from "../../contracts/deepschema/soundness.js";
import { BINDINGS_FORMAT } from "../../policy/dna/bindings.js";
import { merge } from "../../policy/dna/compile.js";
import { DNA } from "../../policy/dna/format.js";
import { DEFAULT_SPECIES } from "../../policy/dna/layer-order.js";
import { committedLayers, type Layer } from "../../policy/dna/layers.js";
import { readDocument, type ValidDocument } from "../../io/documents/pipeline.js";
import { decode, plain } from "../../io/documents/text.js";
import type { Finding } from "../../findings/finding.js";
import { findingsOf } from "../../findings/refusal.js";
import type { FragmentManifest } from "../../io/generated/fragment.d.js";
import { isInBuildFolder } from "../../contracts/intentloom/common.js";
import { FRAGMENT, readFragment } from "../../sources/library/manifest.js";
import { defaultFindings } from "../../sources/library/params.js";
import { LOCK_FORMAT } from "../../engine/state/lock.js";
import { fillYaml } from "../../engine/render/template.js";
import { sampleValues, trialFindings } from "../../engine/render/trial.js";
import { DNA_LAYERS } from "../../io/tree/layout.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import { isWithin, readIfPossible } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import { fragmentAround, locationAt } from "./fragments.js";
import { INTENTLOOM_KINDS } from "../../contracts/validation/intentloom-kinds.js";
import { judgedAs, type Kind, type Subject } from "../../contracts/validation/kind.js";

async function fragmentFindings(
  { value }: ValidDocument<FragmentManifest>,
  subject: Subject,
): Promise<readonly Finding[]> {
  if (!subject.isInPlace) return [];
  const location = locationAt(subject.tree, posix.dirname(subject.path));
  const fragment = await readFragment(location.folder === "." ? { ...location, id: value.id } : location);
  return [...(await findingsOf(() => defaultFindings(fragment))), ...(await trialFindings(fragment, TOOLS))];
}

async function schemaFindings(
  _manifest: unknown,
  { tree, path, schemas, isInPlace }: Subject,
): Promise<readonly Finding[]> {
  const found =
    schemas.named.find(({ file }) => file === tree.name(path)) ??
    (isInPlace && targetOf(path) ? await schemaAt(tree, path, "anonymous") : undefined);
  return found ? soundnessFindings(schemas.resolve(found)) : [];
}

/** A layer's references are judged with the project's other layers, as if it were one of them. */
async function layerFindings(layer: Layer, { tree }: Subject): Promise<Finding[]> {
  const others = (await committedLayers(tree)).layers.filter(({ file }) => file !== layer.file);
  const isInstalled = isWithin(tree.name(DNA_LAYERS), layer.file);
  const { findings } = merge([...others.filter(({ value }) => isInstalled || value.id !== layer.value.id), layer]);
  return findings.filter(({ file }) => file === layer.file);
}

function layerAlone(file: string, bytes: Buffer): Finding[] {
  const layer = readDocument(DNA, file, bytes);
  const isWhole = (layer.value.cascade.inherits ?? []).every((name) => name === DEFAULT_SPECIES);
  return [...(layer.warnings ?? []), ...(isWhole ? merge([layer]).findings : [])];
}

const schemaKind = judgedAs(DEEPSCHEMA, schemaFindings);

const OWN_KINDS: Record<string, Kind> = {
  agentfile: {
    ...judgedAs(AGENTFILE),
    schemaId: "urn:anamnesis:schema:agentfile",
    paths: /(?:^|\/)(?:Agentfile|agentfile\.ya?ml)$/,
  },
  fragment: {
    ...judgedAs(FRAGMENT, fragmentFindings),
    schemaId: "urn:anamnesis:schema:fragment:1",
    paths: /(?:^|\/)fragment\.yaml$/,
  },
  lock: {
    ...judgedAs(LOCK_FORMAT),
    schemaId: "urn:anamnesis:schema:lock:1",
    paths: /(?:^|\/)\.anamnesis\/manifest\.lock\.json$/,
  },
  "intent-dna": {
    ...judgedAs(DNA, layerFindings),
    schemaId: "urn:anamnesis:schema:intent-dna:0.1.0",
    paths: /(?:^|\/)\.anamnesis\/dna\/[^/.][^/]*\.(?:ya?ml|json)$/,
    alone: layerAlone,
  },
  bindings: {
    ...judgedAs(BINDINGS_FORMAT),
    schemaId: "urn:anamnesis:schema:bindings:1",
    paths: /(?:^|\/)\.anamnesis\/bindings\.yaml$/,
  },
  deepschema: {
    ...schemaKind,
    schemaId: "urn:anamnesis:schema:deepschema:1",
    paths: /(?:^|\/)(?:deepschema|\.deepschema\.[^/]+)\.yml$/,
    async inProject(subject) {
      const fragment = await fragmentAround(subject.tree, subject.path);
      const source = { file: subject.tree.name(subject.path), text: plain(decode(subject.bytes, subject.path)) };
      const bytes = fragment ? Buffer.from(fillYaml(source, sampleValues(fragment))) : subject.bytes;
      return schemaKind.inProject({ ...subject, bytes });
    },
  },
};

/** Every type of document, by the name that `--type` takes. */
export const KINDS: ReadonlyMap<string, Kind> = new Map([...Object.entries(OWN_KINDS), ...INTENTLOOM_KINDS]);

/** The type of the document at `path`. With `isNamed`, somebody asked about this very file, wherever it lies. */
export async function typeAt(tree: Tree, path: string, isNamed = false): Promise<string | undefined> {
  if (!isNamed && isInBuildFolder(path)) return undefined;
  for (const [type, { paths }] of KINDS) if (paths?.test(path)) return type;
  for (const [type, { shared }] of KINDS) {
    if (!shared?.paths.test(path)) continue;
    const bytes = await readIfPossible(tree, path, DOCUMENT_BYTES);
    if (bytes && shared.mark.test(String(bytes))) return type;
  }
  return undefined;
}
