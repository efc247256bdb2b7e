import type { Place } from "../../findings/finding.js";
import type { Address } from "../../units/format.js";
import type { Tree } from "../../io/tree/tree.js";
import { entrypointText, geminiMdOf, geminiText } from "./entrypoint.js";
import { contentFor, type RenderedUnit } from "./unit.js";
import type { DerivedUse, FragmentUse, Use } from "./requests.js";

/** The regions that come from the Agentfile alone. */
export async function renderBuiltIn(
  tree: Tree,
  use: Exclude<Use, FragmentUse | DerivedUse>,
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
    host: "markdown",
    file,
    key: use.kind === "description" ? use.id : `${use.id}-entrypoint`,
  };
  const content = contentFor(address, text, `${use.id}@${use.version}`, origin);
  return [{ address, content, source: "Agentfile", disabled: false }];
}
