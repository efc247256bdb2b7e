import { findLostExecutableBits } from "../../../engine/check/executable-bits.js";
import type { Diagnosis } from "../examination.js";

export const executableBits: Diagnosis = async ({ found }) =>
  (found ? await findLostExecutableBits(found) : []).map(({ finding, change }) => ({
    finding,
    repairs: [{ name: "chmod", label: "make it executable", isSafe: true, changes: async () => [change] }],
  }));
