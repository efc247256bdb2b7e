import { deepSchemaHook } from "../contracts/deepschema/generator.js";
import { projectDescription } from "../engine/generators/description.js";
import { ENTRY_POINTS } from "../engine/generators/entry-points.js";
import type { OutputGenerator } from "../engine/generators/generator.js";
import { compiledPolicy } from "../policy/generator.js";

/** All that anamnesis writes by itself, in the order in which it is placed. */
export const GENERATORS: readonly OutputGenerator[] = [
  projectDescription,
  ...ENTRY_POINTS,
  deepSchemaHook,
  compiledPolicy,
];
