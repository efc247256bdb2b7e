import type { Format } from "../../io/documents/pipeline.js";
import type { Problem } from "../../io/documents/schema-errors.js";
import { parseYaml } from "../../io/documents/yaml.js";
import type { Code } from "../../findings/codes.js";
import { didYouMean, listed } from "../../findings/wording.js";
import { type AifConfig, validate } from "../../io/generated/aif-config.js";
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

function unsupported(code: Code, field: string, known: readonly string[], name: string, message: string): Problem[] {
  if (known.includes(name)) return [];
  return [{ code, message, hint: didYouMean(name, known) ?? `Use ${listed(known, "or")}.`, path: [field] }];
}

export const AIF_CONFIG: Format<AifConfig> = {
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
