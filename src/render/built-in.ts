import type { Place } from "../findings/finding.js";
import type { Address } from "../hosts/host.js";
import type { Tree } from "../tree/tree.js";
import { ENTRYPOINT_REGION, entrypointText } from "./entrypoint.js";
import { contentFor, type RenderedUnit } from "./unit.js";
import type { FragmentUse, Use } from "./uses.js";

/** The regions that come from the Agentfile alone. */
export async function renderBuiltIn(
  tree: Tree,
  use: Exclude<Use, FragmentUse>,
  origin: () => Place,
): Promise<RenderedUnit> {
  const [file, key, text] =
    use.kind === "description"
      ? [use.inputs.agentsMd, use.id, use.inputs.description]
      : [use.inputs.claudeMd, ENTRYPOINT_REGION, await entrypointText(tree, use, origin)];
  const address: Address = { host: "markdown", file, key };
  const content = contentFor(address, text, `${use.id}@${use.version}`, origin);
  return { address, content, source: "Agentfile", disabled: false };
}
