import { isError, type Finding } from "../../findings/finding.js";
import { compare } from "../../io/documents/values.js";

/** The codes of errors in reading a document, parsing it, or fitting it to its schema. */
const STRUCTURAL =
  /^(?:document-|json-(?!schema)|yaml-|schema-|skill-frontmatter-|not-utf8|conflict-markers|unreadable)/;

interface Issue extends Pick<Finding, "code" | "message" | "file" | "line" | "column" | "hint"> {
  /** A JSON Pointer, which is "" for the whole document. */
  readonly fieldPath: string;
}

/** The verdict on one file, in the fields that Intentloom's validator has. */
export interface ValidationResult {
  readonly status: "valid" | "invalid";
  /** `file` is one that only DeepSchemas apply to. */
  readonly artifactType: string;
  readonly schemaId: string | null;
  readonly schemaVersion: string | null;
  readonly documentPath: string;
  /** The manifests of the DeepSchemas that apply. */
  readonly deepSchemas: readonly string[];
  readonly structuralErrors: readonly Issue[];
  readonly semanticErrors: readonly Issue[];
  readonly warnings: readonly Issue[];
}

function toIssue({ code, message, pointer = "", file, line, column, hint }: Finding): Issue {
  return { code, message, fieldPath: pointer, file, line, column, hint };
}

export function buildResult(
  about: Pick<ValidationResult, "artifactType" | "schemaId" | "schemaVersion" | "documentPath" | "deepSchemas">,
  findings: readonly Finding[],
): ValidationResult {
  const listIssues = (isAmong: (finding: Finding) => boolean) =>
    findings
      .filter(isAmong)
      .map(toIssue)
      .sort((a, b) => compare(a.fieldPath, b.fieldPath) || compare(a.code, b.code));
  return {
    status: findings.some(isError) ? "invalid" : "valid",
    ...about,
    structuralErrors: listIssues((finding) => isError(finding) && STRUCTURAL.test(finding.code)),
    semanticErrors: listIssues((finding) => isError(finding) && !STRUCTURAL.test(finding.code)),
    warnings: listIssues((finding) => !isError(finding)),
  };
}
