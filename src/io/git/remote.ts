/** Takes a line that says how a fetch is going. A line with `isPassing` is soon replaced by the next. */
export type Progress = (line: string, isPassing?: boolean) => void;

/** Another repository, from which commits are fetched into a bare one of ours. */
export interface Remote {
  /** The object that each ref names, HEAD included. An annotated tag's commit is under its name with `^{}` added. */
  refs(): Promise<ReadonlyMap<string, string>>;
  /** Brings at least these refs or commits, with their history, and changes no ref. */
  fetch(wanted: readonly string[]): Promise<void>;
}

export interface Connection {
  /** A URL, or an absolute path. */
  readonly address: string;
  readonly gitdir: string;
  readonly progress: Progress;
  /** Ends the command, with the cause in one line. */
  readonly fail: (cause: string) => never;
}
