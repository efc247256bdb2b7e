import { formatPlace, type Finding } from "../../findings/finding.js";
import { SEVERITY_COLOURS } from "../report.js";
import { span } from "./lines.js";
import { row, textRows, type Row } from "./pane.js";

export function findingsView(findings: readonly Finding[], withHints = true): Row[] {
  return findings.flatMap((finding) => {
    const place = formatPlace(finding);
    const code = span(`${finding.code}  `, { colour: SEVERITY_COLOURS[finding.severity] });
    const hint = withHints ? textRows(finding.hint ?? "", { dim: true }, [span("  ")]) : [];
    return [row([span(place && `${place}  `, { bold: true }), code, span(finding.message)]), ...hint];
  });
}
