import { SOURCE_FOLDERS } from "../../contracts/deepschema/generator.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { isWithin } from "../../io/tree/paths.js";
import type { ResolvedUnit } from "./resolve-unit.js";

/** Whether a file is one from which further units are derived, as a hook is from a DeepSchema. */
export const isSource = (file: string): boolean =>
  Object.values(SOURCE_FOLDERS).some((folder) => isWithin(folder, file));

/** What `steps` do to such files. */
export const sourceChanges = (steps: readonly ResolvedUnit[]): FileChange[] =>
  steps.flatMap(({ planned: { unit }, update, text }) =>
    isSource(unit.address.file) && update?.edit
      ? [{ path: unit.address.file, bytes: text === undefined ? undefined : Buffer.from(text) }]
      : [],
  );
