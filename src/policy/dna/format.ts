import { didYouMean, joinWords } from "../../findings/wording.js";
import { BRACES_RULE, expandBraces } from "../../io/documents/braces.js";
import type { DocumentFormat } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import type { Path } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import {
  validate,
  type Context,
  type DnaDocument,
  type Marker,
  type Modifier,
  type Role,
} from "../../io/generated/intent-dna.js";
import { DOCUMENT_BYTES } from "../../io/tree/tree.js";
import { errorIf, warningIf } from "./problems.js";
import { compileScope } from "./scopes.js";
import { checkPath, checkWorkflow, listWorkflows } from "./workflow-rules.js";

/** Claude Code's tools, in whose names a role's permissions are written. */
export const TOOL_NAMES = "Read Edit Write Bash Grep Glob NotebookEdit Agent WebFetch WebSearch".split(" ");
const MODELS = ["sonnet", "opus", "haiku"];

/** A time with no zone is in UTC, so that it is the same time everywhere. */
export function parseTime(text: string): number {
  const time = Date.parse(/[T ]\d\d:[\d:.]+$/.test(text) ? `${text.replace(" ", "T")}Z` : text);
  const day = Date.parse(text.slice(0, 10));
  // The 30th of February parses, as a day in March.
  const isRealDay = !Number.isNaN(day) && text.startsWith(new Date(day).toISOString().slice(0, 10));
  return isRealDay ? time : Number.NaN;
}

const checkModifiers = (modifiers: readonly Modifier[], at: Path) =>
  modifiers.flatMap(({ action, factor = 1 }, index) =>
    warningIf(
      (action === "amplify" && factor < 1) || (action === "suppress" && factor > 1),
      [...at, index, "factor"],
      `The level is multiplied by this, so it does not ${action}.`,
      `Give a factor ${action === "amplify" ? "above" : "below"} 1.`,
    ),
  );

const checkOverlap = (activated: readonly string[] = [], deactivated: readonly string[] = [], at: Path) =>
  deactivated.flatMap((gene, index) =>
    errorIf(
      activated.includes(gene),
      "dna-contradiction",
      [...at, index],
      "This gene is also activated here.",
      "Keep it in one of the two lists.",
    ),
  );

const checkContext = ({ modifiers = [], activate_genes, deactivate_genes }: Context, at: Path) => [
  ...checkModifiers(modifiers, [...at, "modifiers"]),
  ...checkOverlap(activate_genes, deactivate_genes, [...at, "deactivate_genes"]),
];

function checkRole(role: Role, at: Path): DocumentProblem[] {
  const { model, tool_permissions, scope, output_schema: output } = role;
  const path = typeof output === "object" ? output.path : undefined;
  return [
    ...warningIf(
      model !== undefined && !MODELS.includes(model),
      [...at, "model"],
      "This is none of the format's models.",
      didYouMean(model ?? "", MODELS) ?? `Use ${joinWords(MODELS, "or")}.`,
    ),
    ...(["allow", "deny"] as const).flatMap((list) =>
      (tool_permissions?.[list] ?? []).flatMap((tool, index) =>
        warningIf(
          !TOOL_NAMES.includes(tool) && !tool.startsWith("mcp__"),
          [...at, "tool_permissions", list, index],
          "This is not the name of one of Claude Code's tools.",
          didYouMean(tool, TOOL_NAMES) ?? `Use ${joinWords(TOOL_NAMES, "or")}.`,
          "dna-tool-unknown",
        ),
      ),
    ),
    ...(["read", "write"] as const).flatMap((kind) =>
      (scope?.[kind] ?? []).flatMap((glob, index) =>
        errorIf(
          !expandBraces(glob),
          "schema-constraint-failed",
          [...at, "scope", kind, index],
          BRACES_RULE,
          "Use a wildcard.",
        ),
      ),
    ),
    ...checkOverlap(role.activates_genes, role.suppresses_genes, [...at, "suppresses_genes"]),
    ...checkPath(path, [...at, "output_schema", "path"]),
    ...warningIf(
      path !== undefined && !compileScope(scope?.write)(path),
      [...at, "output_schema", "path"],
      "This role may not write its own output.",
      "Add the path to `scope.write`.",
    ),
  ];
}

const checkMarker = ({ timestamp, effects }: Marker, at: Path) => [
  ...errorIf(
    Number.isNaN(parseTime(timestamp)),
    "schema-constraint-failed",
    [...at, "timestamp"],
    "There is no such time.",
    "Correct it.",
  ),
  ...checkModifiers(effects, [...at, "effects"]),
];

/** The rules that one layer can be held to by itself. Its references are checked after the cascade. */
function checkLayer(document: DnaDocument): DocumentProblem[] {
  const { contexts, roles = {}, mcp = {}, epigenetic } = document;
  return [
    ...Object.entries(contexts).flatMap(([name, context]) => checkContext(context, ["contexts", name])),
    ...Object.entries(roles).flatMap(([name, role]) => checkRole(role, ["roles", name])),
    ...errorIf(
      Boolean(document.workflow && document.workflows),
      "dna-contradiction",
      ["workflows"],
      "A layer has `workflow` or `workflows`, and not both.",
      "Move the single one into `workflows`.",
    ),
    ...listWorkflows(document).flatMap(checkWorkflow),
    ...Object.entries(mcp).flatMap(([name, { command, url }]) =>
      errorIf(
        (command === undefined) === (url === undefined),
        "schema-constraint-failed",
        ["mcp", name],
        "A server needs `command` or `url`, and not both.",
        "Give one of the two.",
      ),
    ),
    ...(epigenetic?.markers ?? []).flatMap((marker, index) => checkMarker(marker, ["epigenetic", "markers", index])),
  ];
}

/** JSON is YAML, so one parser reads both. */
export const DNA: DocumentFormat<DnaDocument> = {
  limit: DOCUMENT_BYTES,
  parse: parseYaml,
  version: { field: "version", supported: ["0.1.0"] },
  isOpen: true,
  validate,
  check: checkLayer,
};
