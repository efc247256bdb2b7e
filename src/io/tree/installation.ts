import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The folder of the package that is running. */
export const installationFolder = (): string =>
  dirname(createRequire(import.meta.filename).resolve("anamnesis-cli/package.json"));

/** The file that Node runs as the command. */
export const commandScript = (): string => join(installationFolder(), "dist", "anamnesis.cjs");

declare const ANAMNESIS_VERSION: string;

/** The package's version, which the build puts in. */
export const VERSION = ANAMNESIS_VERSION;
