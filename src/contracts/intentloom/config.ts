import { suggestAmong } from "../../io/documents/names.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type AifConfig } from "../../io/generated/aif-config.js";
import { defineFormat } from "./common.js";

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

function checkCatalogue({ profile, workflows = [] }: AifConfig): DocumentProblem[] {
  const problems: DocumentProblem[] = [];
  if (!PROFILES.includes(profile)) {
    const message = "Intentloom has no such profile.";
    problems.push({ code: "profile-unsupported", message, hint: suggestAmong(profile, PROFILES), path: ["profile"] });
  }
  for (const [index, name] of workflows.entries()) {
    if (WORKFLOWS.includes(name)) continue;
    const message = `\`workflows[${index}]\` is none of Intentloom's.`;
    problems.push({ code: "workflow-unsupported", message, hint: suggestAmong(name, WORKFLOWS), path: ["workflows"] });
  }
  return problems;
}

export const AIF_CONFIG = { ...defineFormat<AifConfig>(validate, checkCatalogue), parse: parseYaml };
