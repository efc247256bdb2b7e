import type { Client } from "../../clients/client.js";
import type { GeneratorContext } from "../../engine/generators/generator.js";
import { renderOwnHook, type OwnHook } from "../../engine/generators/own-hooks.js";
import type { Piece } from "../../engine/render/pieces.js";
import { attempt } from "../../findings/finding.js";
import { FRAGMENTS } from "../../io/tree/layout.js";
import { resolvePath, type Tree } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { NAMED_SCHEMAS } from "../layout.js";
import { findAnonymousSchemas, isSkipped } from "./discovery.js";
import { NAMED_MANIFEST } from "./manifest.js";

const WRITE_HOOK: Omit<OwnHook, "id"> = {
  handler: "deepschema",
  // Ten commands may each take their 30 seconds.
  on: [{ event: "PostToolUse", matchers: ["Write|Edit"], timeout: 300 }],
  absence: { event: "PostToolUse", effect: "this file was not checked against any DeepSchema" },
};

async function hasSchemas(sources: Tree, disk: WorkTree): Promise<boolean> {
  const isNamed = await attempt(async () => {
    const folder = await resolvePath(sources, NAMED_SCHEMAS);
    for (const name of await sources.list(folder))
      if (await sources.entry(`${folder}/${name}/${NAMED_MANIFEST}`)) return true;
    return false;
  });
  // A schema among a fragment's sources is for the projects that use the fragment.
  return (
    isNamed === true || (await findAnonymousSchemas(disk, (each) => each === FRAGMENTS || isSkipped(each))).length > 0
  );
}

/** The hook that checks each file that an agent writes, if the project has a DeepSchema. */
export const renderWriteHook = async (
  id: string,
  clients: readonly Client[],
  { tree, disk }: GeneratorContext,
): Promise<Piece[]> => ((await hasSchemas(tree, disk)) ? renderOwnHook(clients, { ...WRITE_HOOK, id }) : []);
