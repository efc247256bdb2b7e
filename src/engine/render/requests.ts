import { posix } from "node:path";
import { isBlank } from "../../io/documents/text.js";
import { asSet, type Path } from "../../io/documents/values.js";
import type { AgentfileDocument, Tool } from "../../io/generated/agentfile.js";
import {
  DEEPSCHEMA_ID,
  DESCRIPTION_ID,
  DNA_ID,
  ENTRYPOINT_ID,
  GEMINI_ENTRYPOINT_ID,
} from "../../sources/agentfile/format.js";
import { listScopes, type Scope } from "../../sources/agentfile/scopes.js";
import { getSettings } from "../../sources/agentfile/settings.js";
import type { Params } from "../../sources/library/params.js";

/** Raise it whenever the same inputs come to render differently. An older release then leaves our output alone. */
export const RENDERER_VERSION = 1;

// These are types rather than interfaces so that they fit the lock's open `inputs` object.
export type FragmentInputs = {
  readonly agentsMd: string;
  readonly claudeMd: string;
  readonly project: string;
  /** False for a tool that `adapters` switches off. */
  readonly tools: Partial<Record<Tool, boolean>>;
  readonly params?: Params;
  readonly pinned?: true;
};
export type DescriptionInputs = { readonly agentsMd: string; readonly description: string };
export type EntrypointInputs = { readonly agentsMd: string; readonly claudeMd: string; readonly ontologyFile?: string };

interface UseOf<Kind, Inputs> {
  readonly kind: Kind;
  readonly scope: string;
  readonly id: string;
  readonly version: number;
  /** Where the Agentfile asks for it. */
  readonly at: Path;
  /** All that rendering takes from the Agentfile. The lock records it, so `check` can tell what is stale. */
  readonly inputs: Inputs;
}

export type ListedRequest = UseOf<"fragment", FragmentInputs>;
export type EntrypointUse = UseOf<"entrypoint", EntrypointInputs>;
export type GeminiUse = UseOf<"gemini", { readonly agentsMd: string; readonly claudeMd?: string }>;
type ToolSet = Readonly<Record<string, true>>;
export type DnaUse = UseOf<"dna", { readonly tools: ToolSet; readonly agentsMd: string }>;
/** Its units follow from the project's own files, which a fragment may be about to write. With none, it is not installed. */
export type DerivedUse = UseOf<"deepschema", { readonly tools: ToolSet }> | DnaUse;
/** One fragment in one scope. What anamnesis writes by itself is treated as a fragment too. */
export type FragmentRequest =
  ListedRequest | EntrypointUse | GeminiUse | UseOf<"description", DescriptionInputs> | DerivedUse;

export const isDerived = (use: FragmentRequest): use is DerivedUse => use.kind === "deepschema" || use.kind === "dna";

function usesIn({ path: scope, at, tools, fragments }: Scope, document: AgentfileDocument): FragmentRequest[] {
  const settings = getSettings(document);
  const agentsMd = posix.join(scope, settings.agentsMd);
  const claudeMd = posix.join(scope, settings.claudeMd);
  const { name: project, description = "" } = document.project;
  const uses: FragmentRequest[] = [];

  if (scope === "." && !isBlank(description)) {
    const inputs = { agentsMd, description: description.trim() };
    uses.push({ kind: "description", scope, id: DESCRIPTION_ID, version: 1, at: ["project", "description"], inputs });
  }
  if (tools.includes("claude-code")) {
    const inputs = { agentsMd, claudeMd, ...(scope === "." && { ontologyFile: settings.ontologyFile }) };
    uses.push({ kind: "entrypoint", scope, id: ENTRYPOINT_ID, version: 1, at: at ?? ["tools"], inputs });
  }
  if (tools.includes("gemini-cli")) {
    const inputs = { agentsMd, ...(tools.includes("claude-code") && { claudeMd }) };
    uses.push({ kind: "gemini", scope, id: GEMINI_ENTRYPOINT_ID, version: 1, at: at ?? ["tools"], inputs });
  }
  for (const listed of fragments) {
    const { id, version, adapters, params = {}, pinned } = listed.entry;
    const inputs: FragmentInputs = {
      agentsMd,
      claudeMd,
      project,
      tools: Object.fromEntries(tools.map((tool) => [tool, adapters?.[tool] !== false])),
      ...(Object.keys(params).length > 0 && { params }),
      ...(pinned && { pinned }),
    };
    uses.push({ kind: "fragment", scope, id, version, at: listed.at, inputs });
  }
  return uses;
}

/** All that the Agentfile asks for, in the order in which it is rendered. */
export function listRequests(document: AgentfileDocument): FragmentRequest[] {
  const scopes = listScopes(document);
  const tools = asSet(scopes.flatMap((scope) => scope.tools));
  return [
    ...scopes.flatMap((scope) => usesIn(scope, document)),
    { kind: "deepschema", scope: ".", id: DEEPSCHEMA_ID, version: 1, at: ["tools"], inputs: { tools } },
    {
      kind: "dna",
      scope: ".",
      id: DNA_ID,
      version: 1,
      at: ["tools"],
      inputs: { tools, agentsMd: getSettings(document).agentsMd },
    },
  ];
}
