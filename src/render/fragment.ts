import { posix } from "node:path";
import { warning, type Finding } from "../findings/finding.js";
import { mapOrRefuse } from "../findings/refusal.js";
import type { Capability } from "../generated/fragment.js";
import type { Address } from "../hosts/host.js";
import type { Fragment } from "../library/manifest.js";
import { withDefaults } from "../library/params.js";
import { readSource } from "../library/sources.js";
import { HOME } from "../tree/layout.js";
import { normalisePath } from "../tree/paths.js";
import { fillText, fillYaml } from "./template.js";
import { contentFor, type RenderedUnit } from "./unit.js";
import type { FragmentUse } from "./uses.js";

/** Where a capability's text goes and how its placeholders are filled. */
function outputOf(capability: Capability, { id, scope, inputs }: FragmentUse) {
  const wholeFile = (file: string): Address => ({ host: "file", file, key: "" });
  switch (capability.type) {
    case "project_memory": {
      const isForClaude = capability.adapters_supported?.every((tool) => tool === "claude-code");
      const address: Address = {
        host: "markdown",
        file: isForClaude ? inputs.claudeMd : inputs.agentsMd,
        key: capability.region,
      };
      return { address, source: capability.source, fill: fillText };
    }
    case "ontology":
      return {
        address: wholeFile(posix.join(scope, HOME, "ontology", `${id}.yaml`)),
        source: capability.source,
        fill: fillYaml,
      };
    case "task_harness":
      return {
        address: wholeFile(`${HOME}/task-harnesses/${capability.name}.yaml`),
        source: capability.source,
        fill: fillYaml,
      };
    default:
      return undefined;
  }
}

export async function renderFragment(
  fragment: Fragment,
  use: FragmentUse,
): Promise<{ units: RenderedUnit[]; findings: Finding[] }> {
  const { manifest } = fragment;
  const { tools, disabled = [], project, params = {} } = use.inputs;
  const values = { project, params: withDefaults(fragment, params) };
  const findings: Finding[] = [];

  const units = await mapOrRefuse((manifest.value.capabilities ?? []).entries(), async ([index, capability]) => {
    const served = tools.filter((tool) => capability.adapters_supported?.includes(tool) ?? true);
    if (served.length === 0) return [];
    const output = outputOf(capability, use);
    if (!output) {
      const message = `This release does not render \`${capability.type}\`, so that part of ${fragment.id} is left out.`;
      findings.push(warning("capability-unsupported", message, manifest.locate(["capabilities", index, "type"])));
      return [];
    }
    const { address, fill } = output;
    const source = await readSource(fragment, output.source, () => manifest.locate(["capabilities", index, "source"]));
    const label = `${fragment.id}@${fragment.version}`;
    const content = contentFor(address, fill(source, values), label, (line) => ({ file: source.file, line }));
    return [
      {
        address,
        content,
        source: normalisePath(output.source),
        disabled: served.every((tool) => disabled.includes(tool)),
      },
    ];
  });
  return { units: units.flat(), findings };
}
