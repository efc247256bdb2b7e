import { findLostExecutableBits } from "../../../engine/check/executable-bits.js";
import type { Diagnosis } from "../examination.js";

export const executableBits: Diagnosis = async ({ tree, found }) =>
  (found ? await findLostExecutableBits(tree, found) : []).map(({ finding, change }) => ({
    finding,
    repairs: [{ name: "chmod", label: "make it executable", isSafe: true, changes: () => [change] }],
  }));
