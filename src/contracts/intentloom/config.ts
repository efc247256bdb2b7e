import type { Code } from "../../findings/codes.js";
import { didYouMean, joinWords } from "../../findings/wording.js";
import type { DocumentFormat } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type AifConfig } from "../../io/generated/aif-config.js";
import { INTENTLOOM } from "./common.js";

/** The catalogue of Intentloom 1.0. */
const PROFILES = ["generic", "typescript", "angular", "rust", "tauri", "angular-tauri"];
const WORKFLOWS = [
  "architecture-change",
  "bug-fix",
  "change-request",
  "feature-delivery",
  "idea-to-feature",
  "iteration-handoff",
  "project-adoption",
];

function unsupported(
  code: Code,
  field: string,
  known: readonly string[],
  name: string,
  message: string,
): DocumentProblem[] {
  if (known.includes(name)) return [];
  return [{ code, message, hint: didYouMean(name, known) ?? `Use ${joinWords(known, "or")}.`, path: [field] }];
}

export const AIF_CONFIG: DocumentFormat<AifConfig> = {
  ...INTENTLOOM,
  parse: parseYaml,
  validate,
  check: ({ profile, workflows = [] }) => [
    ...unsupported("profile-unsupported", "profile", PROFILES, profile, "Intentloom has no such profile."),
    ...workflows.flatMap((name, index) =>
      unsupported(
        "workflow-unsupported",
        "workflows",
        WORKFLOWS,
        name,
        `\`workflows[${index}]\` is none of Intentloom's.`,
      ),
    ),
  ],
};
