import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, Refusal, type Finding } from "../../findings/finding.js";
import { readDocument, readDocumentAt, type ValidDocument } from "../../io/documents/pipeline.js";
import type { Path } from "../../io/documents/values.js";
import type { DnaDocument } from "../../io/generated/intent-dna.js";
import type { Tree } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import { personalFolder } from "../layout.js";
import { DNA } from "./format.js";
import { layerPaths } from "./layer-files.js";

export interface Layer extends ValidDocument<DnaDocument> {
  /** A personal layer lies outside the project, and no committed output depends on it. */
  readonly isPersonal?: boolean;
}

/** Where something was written. */
export interface LayerPlace {
  readonly layer: string;
  readonly file: string;
  readonly line: number | undefined;
}

export const locateInLayer = ({ value, file, locate }: Layer, at: Path): LayerPlace => ({
  layer: value.id,
  file,
  line: locate(at, "key").line,
});

/** The valid layers, and what is wrong with the others. */
interface Layers {
  readonly layers: readonly Layer[];
  readonly findings: readonly Finding[];
}

async function readAll(paths: readonly string[], read: (path: string) => Promise<Layer | undefined>): Promise<Layers> {
  const all = await Promise.all(paths.map((path) => attempt(() => read(path))));
  return {
    layers: all.flatMap((layer) => (layer instanceof Refusal || !layer ? [] : [layer])),
    findings: all.flatMap((layer) => (layer instanceof Refusal ? layer.findings : (layer?.warnings ?? []))),
  };
}

export const readCommittedLayers = async (tree: Tree): Promise<Layers> =>
  readAll(await layerPaths(tree), (path) => readDocumentAt(DNA, tree, path));

/** A dotfile manager makes personal layers into links, so they may lead anywhere. */
export async function readPersonalLayers(): Promise<Layers> {
  const folder = personalFolder();
  const names = existsSync(folder) ? await layerPaths(workTree(realpathSync(folder)), ".") : [];
  return readAll(names.map((name) => join(folder, name)).filter(existsSync), async (file) => {
    const real = realpathSync(file);
    const bytes = await workTree(dirname(real), () => file).read(basename(real), DNA.limit);
    return bytes && { ...readDocument(DNA, file, bytes), isPersonal: true };
  });
}
