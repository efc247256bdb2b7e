import type { Code } from "./codes.js";

export type Severity = "error" | "warning" | "info";

export interface Place {
  /** Relative to the project's root, unless the file lies outside it. */
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  /** A JSON Pointer into the document in `file`. */
  readonly pointer?: string;
  readonly unit?: string;
}

export interface Finding extends Place {
  readonly code: Code;
  readonly severity: Severity;
  readonly message: string;
  /** What to do next; one line for each way forward. */
  readonly hint?: string;
  /** The commit that brought it about. */
  readonly commit?: string;
  /** Of a stale reference: what the text names, and what that is called now. */
  readonly path?: string;
  readonly renamedTo?: string;
}

type Details = Omit<Finding, "code" | "severity" | "message">;

const finding =
  (severity: Severity) =>
  (code: Code, message: string, details: Details = {}): Finding => ({ code, severity, message, ...details });

export const error = finding("error");
export const warning = finding("warning");
export const info = finding("info");

export const isError = ({ severity }: Finding): boolean => severity === "error";

/** Drops repeats, which arise when several scopes or units share one cause. */
export function distinct(findings: readonly Finding[]): Finding[] {
  const identity = ({ code, file, line, pointer, unit, message }: Finding) =>
    [code, file, line, pointer, unit, message].join("\0");
  return [...new Map(findings.map((each) => [identity(each), each])).values()];
}

export function formatPlace({ file, line, column, unit }: Finding): string {
  return file === undefined ? (unit ?? "") : [file, line, column].filter((part) => part !== undefined).join(":");
}
