import { posix } from "node:path";
import type { Finding } from "../../findings/finding.js";
import { VERSION } from "../../io/tree/installation.js";
import { toPrintable } from "../../terminal/printable.js";

const SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";

const formatText = ({ message, hint }: Finding) => [message, ...(hint?.split("\n") ?? [])].map(toPrintable).join("\n");

/** GitHub Actions' workflow commands. `prefix` leads from the repository's top to the project. */
export function toGithubAnnotations(findings: readonly Finding[], prefix: string): string[] {
  const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);
  return findings.map((finding) => {
    const { code, severity, file, line, column } = finding;
    const place = { file: file && posix.join(prefix, file), line, col: column };
    const properties = Object.entries({ ...place, title: `anamnesis ${code}` })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${escaped(String(value), /[%:,\p{Cc}]/gu)}`);
    return `::${severity === "info" ? "notice" : severity} ${properties.join(",")}::${escaped(formatText(finding), /[%\n]/g)}`;
  });
}

/** A SARIF 2.1.0 log. Code scanning rejects a result with no location, so such a one is put on the Agentfile. */
export function toSarifLog(findings: readonly Finding[], prefix: string): string {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const results = findings.map((finding) => {
    const { code, severity, file = "Agentfile", line = 1, column, unit, commit } = finding;
    const uri = posix.join(prefix, file).split("/").map(encodeURIComponent).join("/");
    const region = { startLine: line, startColumn: column };
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: severity === "info" ? "note" : severity,
      // SARIF reads braces as placeholders, and square brackets as links.
      message: { text: formatText(finding).replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&") },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
      properties: { unit, commit },
    };
  });
  const driver = { name: "anamnesis", version: VERSION, rules: codes.map((id) => ({ id })) };
  const log = { $schema: SARIF_SCHEMA, version: "2.1.0", runs: [{ tool: { driver }, results }] };
  return JSON.stringify(log, undefined, 2);
}
