import type { Path } from "../../io/documents/values.js";
import { resolvePath, type Tree } from "../../io/tree/tree.js";
import { unitId, type Address } from "../../units/format.js";
import type { Agentfile } from "./format.js";

export interface Override {
  /** A unit id, or a file for all of the units in it. */
  readonly target: string;
  readonly freezes: boolean;
  readonly at: Path;
}

export async function readOverrides(tree: Tree, agentfile: Agentfile): Promise<Override[]> {
  const { regions = [], files = [] } = agentfile.value.overrides ?? {};
  const written = [
    ...regions.map(({ file, region_id: key, locked }, index) => ({ file, key, locked, list: "regions", index })),
    ...files.map(({ path: file, locked }, index) => ({ file, key: "", locked, list: "files", index })),
  ];
  return Promise.all(
    written.map(async ({ file, key, locked = false, list, index }) => {
      const at = ["overrides", list, index];
      const real = await resolvePath(tree, file, { origin: () => agentfile.locate(at), stubs: true });
      return { target: unitId({ file: real, key }), freezes: locked, at };
    }),
  );
}

export const appliesTo = ({ target }: Override, address: Address): boolean =>
  target === address.file || target === unitId(address);

export const isFrozen = (overrides: readonly Override[], address: Address): boolean =>
  overrides.some((override) => override.freezes && appliesTo(override, address));
