import { collisionKey } from "../../io/tree/paths.js";

/** The places from which a client runs commands, or loads text that can grant itself tools. */
const RUNS_CODE = [
  /(?:^|\/)\.(?:claude|agents|codex|cursor|gemini|github|opencode)\/(?:skills?|commands?|agents?|hooks|prompts|plugins?)\//,
  /(?:^|\/)\.(?:claude|codex|cursor|gemini|opencode|vscode)\/[^/]+\.(?:jsonc?|toml)$/,
  /(?:^|\/)(?:\.mcp\.json|\.github\/mcp\.json|opencode\.jsonc?)$/,
  /(?:^|\/)\.(?:anamnesis\/(?:dna|hooks)|deepwork\/schemas|github\/workflows|husky)\//,
  /(?:^|\/)(?:\.deepschema\.[^/]+\.yml|\.anamnesis\/bindings\.yaml)$/,
];

/** The gate goes by where a unit lands, whatever produced it: a setting or a link can aim any text at such a place. */
export const canRunCode = (file: string): boolean => RUNS_CODE.some((place) => place.test(collisionKey(file)));
