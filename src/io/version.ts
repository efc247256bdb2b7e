declare const ANAMNESIS_VERSION: string;

/** The package's version, which the build puts in. */
export const VERSION = ANAMNESIS_VERSION;
