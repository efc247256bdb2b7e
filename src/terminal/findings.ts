import { formatPlace, type Finding } from "../findings/finding.js";
import { paint, toPrintable } from "./printable.js";

export const SEVERITY_COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** Where, what, and what next. */
export function formatFinding(finding: Finding): string[] {
  const { code, severity, message, hint } = finding;
  const place = formatPlace(finding);
  const label = paint(SEVERITY_COLOURS[severity], severity === "warning" ? `warning ${code}` : code);
  return [
    [...(place ? [paint("bold", place)] : []), label, toPrintable(message)].join("  "),
    ...(hint?.split("\n") ?? []).map((line) => `  ${paint("dim", line)}`),
  ];
}
