import { type Finding, warning } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { HOST_BYTES } from "../../io/tree/limits.js";
import { type FileChange, HAS_EXECUTABLE_BIT, isExecutable, withExecutableBit } from "../../io/tree/overlay.js";
import { placeOf } from "./drift.js";
import type { Survey } from "../state/state.js";

/** The scripts that have lost their executable bit. It is a matter of this checkout, so `check` says nothing of it. */
export async function lostBits({ tree, units }: Survey): Promise<{ finding: Finding; change: FileChange }[]> {
  const lost = [];
  for (const unit of HAS_EXECUTABLE_BIT ? units.values() : []) {
    const path = unit.address.file;
    const entry = unit.record?.executable && (await tree.entry(path));
    if (entry?.kind !== "file" || isExecutable(entry.mode)) continue;
    lost.push({
      finding: warning("not-executable", "This script has lost its executable bit.", {
        ...placeOf(unit),
        hint: command("doctor", "--fix"),
      }),
      change: { path, bytes: await tree.read(path, HOST_BYTES), ...withExecutableBit(entry.mode, true) },
    });
  }
  return lost;
}
