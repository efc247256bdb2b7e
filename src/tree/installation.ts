import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder of the package that is running. */
export const installationFolder = (): string =>
  dirname(createRequire(import.meta.url).resolve("anamnesis-cli/package.json"));
