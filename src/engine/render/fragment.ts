import { posix } from "node:path";
import { CLIENTS } from "../../clients/clients.js";
import type { Finding } from "../../findings/finding.js";
import { mapOrRefuse, refuse } from "../../findings/refusal.js";
import { groupBy } from "../../io/documents/lists.js";
import type { Path } from "../../io/documents/values.js";
import { normalisePath } from "../../io/tree/paths.js";
import { MANIFEST } from "../../sources/library/libraries.js";
import type { Fragment } from "../../sources/library/manifest.js";
import { withDefaults } from "../../sources/library/params.js";
import { unitId } from "../../units/format.js";
import { outputsOf } from "../capabilities/capability.js";
import { toNoteFindings, toUnits } from "./pieces.js";
import type { ListedRequest } from "./requests.js";
import type { RenderedUnit } from "./unit.js";

export interface RenderedFragment {
  readonly units: RenderedUnit[];
  /** The files and folders that were read, relative to the fragment's folder. */
  readonly sources: string[];
  readonly findings: Finding[];
}

export async function renderFragment(fragment: Fragment, use: ListedRequest): Promise<RenderedFragment> {
  const { manifest } = fragment;
  const { tools, project, params = {} } = use.inputs;
  const values = { project, params: withDefaults(fragment, params) };
  const label = `${fragment.id}@${fragment.version}`;

  const parts = await mapOrRefuse((manifest.value.capabilities ?? []).entries(), async ([index, capability]) => {
    const placeOf = (...path: Path) => manifest.locate(["capabilities", index, ...path]);
    const served = CLIENTS.filter(({ id }) => id in tools && (capability.adapters_supported?.includes(id) ?? true));
    if (served.length === 0) return [];
    const outputs = await outputsOf(capability, { fragment, use, values, placeOf });
    const source = "source" in capability ? normalisePath(capability.source) : MANIFEST;
    const enabled = served.filter(({ id }) => tools[id]);
    const origin = {
      label,
      source,
      name: (path: string) => fragment.library.tree.name(posix.join(fragment.folder, path)),
    };
    const pieces = enabled.length > 0 ? outputs(enabled) : [];
    const switchedOff = enabled.length < served.length ? outputs(served) : [];
    const units = [...toUnits(pieces, origin), ...toUnits(switchedOff, origin, true)];
    const findings = toNoteFindings(pieces, placeOf);
    return [{ source, units, findings }];
  });

  const all = parts.flat();
  return {
    units: distinctUnits(
      all.flatMap((part) => part.units),
      manifest.file,
    ),
    sources: [...new Set(all.map(({ source }) => source))].filter((source) => source !== MANIFEST),
    findings: all.flatMap((part) => part.findings),
  };
}

/** Capabilities share some units, such as a hook's launcher. Two that write one unit differently are a mistake. */
function distinctUnits(units: readonly RenderedUnit[], file: string): RenderedUnit[] {
  return Array.from(
    groupBy(units, ({ address }) => unitId(address)),
    ([id, alike]) => {
      const [first = alike[0], ...others] = alike.filter(({ disabled }) => !disabled);
      if (others.every(({ content }) => content.text === first.content.text)) return first;
      return refuse("capability-duplicate", `Two capabilities of this fragment write ${id}.`, {
        file,
        hint: "Give one of them, or its script, another name.",
      });
    },
  );
}
