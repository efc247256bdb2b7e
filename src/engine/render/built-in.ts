import type { Place } from "../../findings/finding.js";
import type { Tree } from "../../io/tree/tree.js";
import type { Address } from "../../units/format.js";
import { entrypointText, geminiMdOf, geminiText } from "../generators/entry-points.js";
import type { DerivedUse, FragmentRequest, ListedRequest } from "./requests.js";
import { toContent, type RenderedUnit } from "./unit.js";

/** The regions that come from the Agentfile alone. */
export async function renderBuiltIn(
  tree: Tree,
  use: Exclude<FragmentRequest, ListedRequest | DerivedUse>,
  origin: () => Place,
): Promise<RenderedUnit[]> {
  const [file, text] =
    use.kind === "description"
      ? [use.inputs.agentsMd, use.inputs.description]
      : use.kind === "gemini"
        ? [geminiMdOf(use), await geminiText(tree, use, origin)]
        : [use.inputs.claudeMd, await entrypointText(tree, use, origin)];
  if (text === undefined) return [];
  const address: Address = {
    format: "markdown",
    file,
    key: use.kind === "description" ? use.id : `${use.id}-entrypoint`,
  };
  const content = toContent(address, text, `${use.id}@${use.version}`, origin);
  return [{ address, content, source: "Agentfile", disabled: false }];
}
