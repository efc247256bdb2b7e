import { CLIENTS } from "../../clients/clients.js";
import { ownHookOutputs, type OwnHook } from "../../engine/generators/own-hooks.js";
import { toNoteFindings, toUnits } from "../../engine/render/pieces.js";
import type { DerivedUse } from "../../engine/render/requests.js";
import type { RenderedUnit } from "../../engine/render/unit.js";
import type { Finding, Place } from "../../findings/finding.js";
import { attempt } from "../../findings/refusal.js";
import { groupBy } from "../../io/documents/lists.js";
import { sha256 } from "../../io/documents/text.js";
import { FRAGMENTS } from "../../io/tree/layout.js";
import { resolvePath } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { layersHash } from "../../policy/dna/layer-files.js";
import { DNA_LAYERS } from "../../policy/layout.js";
import { DEEPSCHEMA_ID } from "../../sources/agentfile/format.js";
import { unitId } from "../../units/format.js";
import { NAMED_SCHEMAS } from "../layout.js";
import { anonymousSchemas, isSkipped } from "./discovery.js";
import { NAMED_MANIFEST } from "./manifest.js";

/** The folder in which fragments can put each derived use's sources. */
export const SOURCE_FOLDERS: Record<DerivedUse["kind"], string> = { deepschema: NAMED_SCHEMAS, dna: DNA_LAYERS };

const WRITE_HOOK: OwnHook = {
  id: DEEPSCHEMA_ID,
  handler: "deepschema",
  // Ten commands may each take their 30 seconds.
  on: [{ event: "PostToolUse", matchers: ["Write|Edit"], timeout: 300 }],
  absence: { event: "PostToolUse", effect: "this file was not checked against any DeepSchema" },
};

async function hasSchemas(sources: Tree, disk: WorkTree): Promise<boolean> {
  const isNamed = await attempt(async () => {
    const shelf = await resolvePath(sources, NAMED_SCHEMAS);
    for (const name of await sources.list(shelf))
      if (await sources.entry(`${shelf}/${name}/${NAMED_MANIFEST}`)) return true;
    return false;
  });
  // One among a fragment's sources is for the projects that use the fragment.
  return (
    isNamed === true || (await anonymousSchemas(disk, (folder) => folder === FRAGMENTS || isSkipped(folder))).length > 0
  );
}

export interface Derived {
  readonly units: readonly RenderedUnit[];
  readonly sourceHash: string;
  readonly findings: readonly Finding[];
}

/** `sources` is the project as it will be once the fragments are written. */
export async function renderDerived(
  use: DerivedUse,
  sources: Tree,
  disk: WorkTree,
  place: () => Place,
): Promise<Derived> {
  const clients = CLIENTS.filter(({ id }) => id in use.inputs.tools);
  const hash = use.kind === "dna" ? await layersHash(sources) : undefined;
  const { pieces = [], findings = [] } =
    use.kind === "deepschema"
      ? { pieces: (await hasSchemas(sources, disk)) ? ownHookOutputs(WRITE_HOOK, clients) : [] }
      : hash === undefined
        ? {}
        : await (await import("../../policy/render.js")).dnaPieces(use, clients, sources, disk);
  const origin = { label: `${use.id}@${use.version}`, source: SOURCE_FOLDERS[use.kind], name: String };
  const units = groupBy(toUnits(pieces, origin), ({ address }) => unitId(address));
  return {
    units: Array.from(units.values(), ([first]) => first),
    sourceHash: hash ?? sha256(""),
    findings: [...findings, ...toNoteFindings(pieces, place)],
  };
}
