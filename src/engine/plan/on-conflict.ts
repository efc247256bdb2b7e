/** In a file of its own, since the command line needs it before any command's code is loaded. */
export const ON_CONFLICT = ["skip", "ours", "theirs", "markers"] as const;

export type OnConflict = (typeof ON_CONFLICT)[number];
