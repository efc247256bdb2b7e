/** Where anamnesis keeps its own files in a project. */
export const HOME = ".anamnesis";
export const LOCK = `${HOME}/manifest.lock.json`;
export const ORIGINAL_MANIFEST = `${HOME}/manifest.json`;
export const BASES = `${HOME}/base`;
export const FRAGMENTS = `${HOME}/fragments`;
export const DNA_LAYERS = `${HOME}/dna`;
export const BINDINGS = `${HOME}/bindings.yaml`;
export const BACKUPS = `${HOME}/backups`;
export const STATE = `${HOME}/state`;
export const PERSONAL_LOCK = `${STATE}/manifest.lock.json`;
export const PERSONAL_BASES = `${STATE}/base`;
export const JOURNALS = `${STATE}/journal`;
export const REVIEWS = `${STATE}/reviews`;
export const DNA_STATE = `${STATE}/dna`;

/** Where a project's named DeepSchemas are. */
export const NAMED_SCHEMAS = ".deepwork/schemas";
/** Intentloom's own files. */
export const AIF = ".aif";

export const AGENTFILE_NAMES = ["Agentfile", "agentfile.yaml", "agentfile.yml", `${HOME}/agentfile.yaml`] as const;
