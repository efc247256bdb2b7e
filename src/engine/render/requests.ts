import { posix } from "node:path";
import type { Path } from "../../io/documents/values.js";
import type { AgentfileDocument, Tool } from "../../io/generated/agentfile.js";
import { getSettings } from "../../sources/agentfile/format.js";
import { listScopes, type Scope } from "../../sources/agentfile/scopes.js";
import type { Params } from "../../sources/library/params.js";
import type { Generation, OutputGenerator } from "../generators/generator.js";
import type { FragmentKey } from "../state/lock.js";

/** Which fragments a run is about. */
export type Selection = (fragment: FragmentKey) => boolean;

/** All that rendering takes from the Agentfile. The lock records it, so `check` can tell what is stale. */
type FragmentInputs = {
  readonly agentsMd: string;
  readonly claudeMd: string;
  readonly project: string;
  /** False for a tool that `adapters` switches off. */
  readonly tools: Partial<Record<Tool, boolean>>;
  readonly params?: Params;
  readonly pinned?: true;
  readonly linkSkills?: true;
};

/** A fragment that the Agentfile lists, in one scope. */
export interface ListedRequest extends FragmentKey {
  readonly version: number;
  /** Where the Agentfile lists it. */
  readonly at: Path;
  readonly inputs: FragmentInputs;
  readonly generator?: undefined;
}

export interface GeneratedRequest extends FragmentKey, Generation {
  readonly version: number;
  readonly generator: OutputGenerator;
}

export type FragmentRequest = ListedRequest | GeneratedRequest;

export function getInstructionFiles(agentfile: AgentfileDocument, scope: string) {
  const { agentsMd, claudeMd } = getSettings(agentfile);
  return { agentsMd: posix.join(scope, agentsMd), claudeMd: posix.join(scope, claudeMd) };
}

function requestListed({ path: scope, tools, fragments }: Scope, agentfile: AgentfileDocument): ListedRequest[] {
  const { agentsMd, claudeMd } = getInstructionFiles(agentfile, scope);
  const { linkSkills } = getSettings(agentfile);
  return fragments.map(({ entry: { id, version, adapters, params = {}, pinned }, at }) => {
    const inputs: FragmentInputs = {
      agentsMd,
      claudeMd,
      project: agentfile.project.name,
      tools: Object.fromEntries(tools.map((tool) => [tool, adapters?.[tool] !== false])),
      ...(Object.keys(params).length > 0 && { params }),
      ...(pinned && { pinned }),
      ...(linkSkills && { linkSkills }),
    };
    return { scope, id, version, at, inputs };
  });
}

/** The fragments of every scope. */
export const listFragments = (agentfile: AgentfileDocument): ListedRequest[] =>
  listScopes(agentfile).flatMap((scope) => requestListed(scope, agentfile));

/** All that the Agentfile asks for, in the order in which it is placed. */
export function listRequests(agentfile: AgentfileDocument, generators: readonly OutputGenerator[]): FragmentRequest[] {
  const scopes = listScopes(agentfile);
  const plain = generators.filter(({ derivedFrom }) => !derivedFrom);
  const derived = generators.filter(({ derivedFrom }) => derivedFrom);
  const requestGenerated = (scope: Scope, among: readonly OutputGenerator[]) =>
    among.flatMap((generator) => {
      const generation = generator.request(scope, agentfile);
      return generation ? [{ scope: scope.path, id: generator.id, version: 1, generator, ...generation }] : [];
    });
  return [
    ...scopes.flatMap((scope) => [...requestGenerated(scope, plain), ...requestListed(scope, agentfile)]),
    ...scopes.filter(({ path }) => path === ".").flatMap((root) => requestGenerated(root, derived)),
  ];
}
