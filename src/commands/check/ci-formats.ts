import { posix } from "node:path";
import type { Finding } from "../../findings/finding.js";
import { toPrintable } from "../../terminal/printable.js";

const textOf = ({ message, hint }: Finding) => [message, ...(hint?.split("\n") ?? [])].map(toPrintable).join("\n");

/** GitHub Actions' workflow commands. `prefix` leads from the repository's top to the project. */
export function toGithubAnnotations(findings: readonly Finding[], prefix: string): string[] {
  const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);
  return findings.map((finding) => {
    const { code, severity, file, line, column } = finding;
    const properties = Object.entries({
      file: file && posix.join(prefix, file),
      line,
      col: column,
      title: `anamnesis ${code}`,
    })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${escaped(String(value), /[%:,\p{Cc}]/gu)}`);
    return `::${severity === "info" ? "notice" : severity} ${properties.join(",")}::${escaped(textOf(finding), /[%\n]/g)}`;
  });
}

/** A SARIF 2.1.0 log. Code scanning rejects a result with no location, so such a one is put on the Agentfile. */
export function toSarifLog(findings: readonly Finding[], prefix: string, version: string): object {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const results = findings.map((finding) => {
    const { code, severity, file = "Agentfile", line = 1, column, unit, commit } = finding;
    const uri = posix.join(prefix, file).split("/").map(encodeURIComponent).join("/");
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: severity === "info" ? "note" : severity,
      // SARIF reads braces as placeholders, and square brackets as links.
      message: { text: textOf(finding).replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&") },
      locations: [
        { physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column } } },
      ],
      properties: { unit, commit },
    };
  });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "anamnesis", version, rules: codes.map((id) => ({ id })) } }, results }],
  };
}
