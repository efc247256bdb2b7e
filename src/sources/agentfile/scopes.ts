import type { Path } from "../../io/documents/values.js";
import type { AgentfileDocument, FragmentEntry, Tool } from "../../io/generated/agentfile.js";
import { normalisePath } from "../../io/tree/paths.js";

interface ListedFragment {
  readonly entry: FragmentEntry;
  /** Where the entry is written, which for an inherited one is in another scope. */
  readonly at: Path;
}

export interface Scope {
  readonly path: string;
  /** Where the scope is declared; the root need not be. */
  readonly at: Path | undefined;
  readonly tools: readonly Tool[];
  readonly fragments: readonly ListedFragment[];
}

/** Whether agents that work in scope `inner` also load the instructions of `outer`. */
export const covers = (outer: string, inner: string): boolean =>
  outer === "." || outer === inner || inner.startsWith(`${outer}/`);

const locateEntries = (at: Path, entries: readonly FragmentEntry[] = []): ListedFragment[] =>
  entries.map((entry, index) => ({ entry, at: [...at, index] }));

/** Each scope with its inheritance and overrides worked out: the root first, then the others as declared. */
export function listScopes(document: AgentfileDocument): Scope[] {
  const scopes = (document.project.scopes ?? []).map((entry, index) => ({ entry, at: ["project", "scopes", index] }));
  const declared = new Map(scopes.map((scope) => [normalisePath(scope.entry.path), scope]));
  const resolved = new Map<string, Scope>();

  function resolve(path: string): Scope {
    const known = resolved.get(path);
    if (known) return known;
    const { entry, at } = declared.get(path) ?? {};
    const start = entry?.extends
      ? resolve(normalisePath(entry.extends))
      : { tools: document.tools, fragments: path === "." ? locateEntries(["fragments"], document.fragments) : [] };
    const { tools = start.tools, fragments, fragments_add, fragments_remove = [] } = entry?.overrides ?? {};
    const overrides = [...(at ?? []), "overrides"];
    const listed = fragments ? locateEntries([...overrides, "fragments"], fragments) : start.fragments;
    const kept = listed.filter((each) => !fragments_remove.includes(each.entry.id));
    const added = locateEntries([...overrides, "fragments_add"], fragments_add);
    // An added fragment that the scope already has takes that one's place in the order.
    const byId = new Map([...kept, ...added].map((each) => [each.entry.id, each]));
    const scope = { path, at, tools, fragments: [...byId.values()] };
    resolved.set(path, scope);
    return scope;
  }

  return [...new Set([".", ...declared.keys()])].map(resolve);
}
