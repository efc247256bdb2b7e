import { formatPlace, isError, warning, type Finding } from "../findings/finding.js";
import { Exit, type ExitCode } from "../findings/refusal.js";
import { clearProgress, type Streams } from "./io.js";
import { paint, toPrintable } from "./printable.js";

export const SEVERITY_COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** Where, what, and what next. */
function formatFinding(finding: Finding): string[] {
  const { code, severity, message, hint } = finding;
  const place = formatPlace(finding);
  const label = paint(SEVERITY_COLOURS[severity], severity === "warning" ? `warning ${code}` : code);
  return [
    [...(place ? [paint("bold", place)] : []), label, toPrintable(message)].join("  "),
    ...(hint?.split("\n") ?? []).map((line) => `  ${paint("dim", line)}`),
  ];
}

/** What a command has to say, in both forms. */
export interface Report {
  /** By default 1 if a finding is an error, and else 0. */
  readonly exitCode?: ExitCode;
  readonly findings: readonly Finding[];
  /** The fields that `--json` adds to `ok` and `findings`. */
  readonly json?: Readonly<Record<string, unknown>>;
  /** For people: the lines before the findings, and those after. */
  readonly body?: readonly string[];
  readonly closing?: readonly string[];
  /** Takes the place of all three, for a format that a program reads. */
  readonly document?: readonly string[];
}

/** Where several findings in a row have one cure, it is said after the last. */
const withoutRepeatedHints = (findings: readonly Finding[]) =>
  findings.map((finding, index) =>
    finding.hint === findings[index + 1]?.hint ? { ...finding, hint: undefined } : finding,
  );

/** A fragment's skills and hooks are many units, and people need to hear only once that those wait for a yes. */
function joinWithheld(findings: readonly Finding[]): readonly Finding[] {
  const [first, ...others] = findings.filter(({ code }) => code === "withheld");
  if (!first || others.length === 0) return findings;
  const message = `${others.length + 1} units can run code, so they are not written without your consent.`;
  return findings.flatMap((finding) =>
    finding === first ? warning("withheld", message, { hint: first.hint }) : others.includes(finding) ? [] : finding,
  );
}

/** JSON leaves DEL and the C1 controls as they are, and a terminal would act on them. */
export const formatJson = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );

/** Prints a report, and gives the exit code. The text form of a failure goes to standard error. */
export function print(report: Report, streams: Streams, { json = false, isFailure = false }): ExitCode {
  const { findings, body = [], closing = [], document } = report;
  clearProgress(streams);
  const exitCode = report.exitCode ?? (findings.some(isError) ? Exit.findings : Exit.fine);
  if (json) {
    streams.stdout.write(`${formatJson({ ok: exitCode === Exit.fine, findings, ...report.json })}\n`);
    return exitCode;
  }
  const blocks = document
    ? [document]
    : [body, withoutRepeatedHints(joinWithheld(findings)).flatMap(formatFinding), closing];
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => `${lines.join("\n")}\n`);
  if (texts.length > 0) streams[isFailure ? "stderr" : "stdout"].write(texts.join("\n"));
  return exitCode;
}
