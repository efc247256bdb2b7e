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

export const Exit = { fine: 0, findings: 1, unusable: 2, unwritable: 3 } as const;
export type ExitCode = (typeof Exit)[keyof typeof Exit];

/** An expected failure that ends a command. The front ends catch it and show its findings. */
export class Refusal extends Error {
  readonly findings: readonly Finding[];
  readonly exitCode: ExitCode;

  constructor(findings: readonly Finding[], exitCode: ExitCode = Exit.unusable) {
    super(findings[0]?.message);
    this.findings = distinct(findings);
    this.exitCode = exitCode;
  }
}

export function refuse(...finding: Parameters<typeof error>): never {
  throw new Refusal([error(...finding)]);
}

export function refuseErrors(findings: readonly Finding[]): void {
  if (findings.some(isError)) throw new Refusal(findings);
}

/** Gives a refusal back as a value, so that the caller can carry on and report several at once. */
export async function attempt<T>(step: () => T | Promise<T>): Promise<T | Refusal> {
  try {
    return await step();
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown;
    throw thrown;
  }
}

/** As `attempt`, for a step that is synchronous. */
export function attemptSync<T>(step: () => T): T | Refusal {
  try {
    return step();
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown;
    throw thrown;
  }
}

/** For a step that the caller can do without. */
export async function unlessRefused<T>(step: () => T | Promise<T>): Promise<T | undefined> {
  const result = await attempt(step);
  return result instanceof Refusal ? undefined : result;
}

/** For a step that judges something, where a refusal's findings are its result as the others are. */
export async function collectFindings(step: () => Promise<readonly Finding[]>): Promise<readonly Finding[]> {
  const result = await attempt(step);
  return result instanceof Refusal ? result.findings : result;
}

/** Enough to keep git busy. With a thousand steps under way, collecting garbage takes a tenth of the time. */
const AT_ONCE = 64;

/** Maps over `items`, and refuses with the findings of every item that fails rather than of the first. */
export async function mapOrRefuse<T, R>(items: Iterable<T>, step: (item: T) => Promise<R>): Promise<R[]> {
  const all = Array.from(items);
  const queue = all.entries();
  const results: (R | Refusal)[] = [];
  async function work() {
    for (const [index, item] of queue) results[index] = await attempt(() => step(item));
  }
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, all.length) }, work));
  refuseErrors(results.flatMap((result) => (result instanceof Refusal ? result.findings : [])));
  return results.flatMap((result) => (result instanceof Refusal ? [] : [result]));
}

/** The code of an operating-system error, such as ENOENT. */
export function systemCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string" ? thrown.code : undefined;
}

/** Runs a step on files outside the project, which no journal covers, and turns a refusal by the system into ours. */
export function writeOutside<T>(step: () => T): T {
  try {
    return step();
  } catch (thrown) {
    if (!(thrown instanceof Error) || systemCode(thrown) === undefined) throw thrown;
    const hint = "Check its permissions, then run the command again.";
    throw new Refusal([error("write-failed", `Writing failed: ${thrown.message}`, { hint })], Exit.unwritable);
  }
}
