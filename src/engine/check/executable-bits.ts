import { warning, type Finding } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { HAS_EXECUTABLE_BIT, isExecutable, withExecutableBit, type FileChange } from "../../io/tree/overlay.js";
import { MANAGED_FILE_BYTES, type Tree } from "../../io/tree/tree.js";
import type { ProjectState } from "../state/read-state.js";
import { locateUnit } from "./drift.js";

/** The scripts that have lost their executable bit. It is a matter of this checkout, so `check` says nothing of it. */
export async function findLostExecutableBits(
  tree: Tree,
  { units }: ProjectState,
): Promise<{ finding: Finding; change: FileChange }[]> {
  const lost = [];
  for (const unit of HAS_EXECUTABLE_BIT ? units.values() : []) {
    const path = unit.address.file;
    const entry = unit.record?.executable && (await tree.entry(path));
    if (entry?.kind !== "file" || isExecutable(entry.mode)) continue;
    lost.push({
      finding: warning("not-executable", "This script has lost its executable bit.", {
        ...locateUnit(unit),
        hint: command("doctor", "--fix"),
      }),
      change: { path, bytes: await tree.read(path, MANAGED_FILE_BYTES), ...withExecutableBit(entry.mode, true) },
    });
  }
  return lost;
}
