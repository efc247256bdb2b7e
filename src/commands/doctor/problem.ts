import type { Finding } from "../../findings/finding.js";
import type { FileChange } from "../../io/tree/overlay.js";

export interface Repair {
  /** What `doctor --repair` calls it. */
  readonly name: string;
  readonly label: string;
  /** The repair's key in a terminal, in the place of its number. */
  readonly key?: string;
  /** The repair loses nothing and needs no choice, so `--fix` may apply it. */
  readonly isSafe?: boolean;
  /** An everyday command that does the same. */
  readonly command?: string;
  changes(): Promise<readonly FileChange[]>;
  /** What it does to git's set-up, which no backup covers. */
  readonly outside?: { readonly lines: readonly string[]; perform(): void };
}

export interface Problem {
  readonly finding: Finding;
  /** Tells it from other problems with its code, and stays the same as lines move. By default its unit or its file. */
  readonly subject?: string;
  readonly repairs: readonly Repair[];
}

export const getSubject = ({ subject, finding }: Problem): string => subject ?? finding.unit ?? finding.file ?? "";

export const withoutRepair = (finding: Finding): Problem => ({ finding, repairs: [] });

export const writes = (path: string, text: string) => async (): Promise<FileChange[]> => [
  { path, bytes: Buffer.from(text) },
];
