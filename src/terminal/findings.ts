import type { Finding } from "../findings/finding.js";
import { paint, printable } from "./printable.js";

export const SEVERITY_COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const;

export function placeText({ file, line, column, unit }: Finding): string {
  return file === undefined ? (unit ?? "") : [file, line, column].filter((part) => part !== undefined).join(":");
}

/** Where, what, and what next. */
export function findingLines(finding: Finding): string[] {
  const { code, severity, message, hint } = finding;
  const place = placeText(finding);
  const label = paint(SEVERITY_COLOURS[severity], severity === "warning" ? `warning ${code}` : code);
  return [
    [...(place ? [paint("bold", place)] : []), label, printable(message)].join("  "),
    ...(hint?.split("\n") ?? []).map((line) => `  ${paint("dim", line)}`),
  ];
}
