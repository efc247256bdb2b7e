import type { Finding } from "../../findings/finding.js";
import { collectFindings } from "../../findings/refusal.js";
import type { Tool } from "../../io/generated/agentfile.js";
import type { Fragment } from "../../sources/library/manifest.js";
import { sampleParams, withDefaults } from "../../sources/library/params.js";
import type { CapabilityKinds } from "../capabilities/capability.js";
import { renderFragment } from "./fragment.js";
import type { TemplateValues } from "./template.js";

/** What to fill a fragment with outside any project. */
export const sampleValues = (fragment: Fragment): TemplateValues => ({
  project: "sample",
  params: withDefaults(fragment, sampleParams(fragment)),
});

/** What goes wrong when a fragment is rendered for `tools`. */
export function tryRendering(
  fragment: Fragment,
  tools: readonly Tool[],
  kinds: CapabilityKinds,
): Promise<readonly Finding[]> {
  const { id, version } = fragment;
  const inputs = {
    agentsMd: "AGENTS.md",
    claudeMd: "CLAUDE.md",
    ...sampleValues(fragment),
    tools: Object.fromEntries(tools.map((tool) => [tool, true])),
  };
  return collectFindings(async () => {
    const { findings } = await renderFragment(fragment, { scope: ".", id, version, at: [], inputs }, kinds);
    return findings.filter(({ code }) => code !== "client-limit");
  });
}
