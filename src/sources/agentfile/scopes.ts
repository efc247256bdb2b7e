import type { Path } from "../../io/documents/values.js";
import type { AgentfileDocument, FragmentEntry, Tool } from "../../io/generated/agentfile.js";
import { normalisePath } from "../../io/tree/paths.js";

export interface Listed {
  readonly entry: FragmentEntry;
  /** Where the entry is written, which for an inherited one is in another scope. */
  readonly at: Path;
}

export interface Scope {
  readonly path: string;
  /** Where the scope is declared; the root need not be. */
  readonly at: Path | undefined;
  readonly tools: readonly Tool[];
  readonly fragments: readonly Listed[];
}

/** Whether agents that work in scope `inner` also load the instructions of `outer`. */
export const covers = (outer: string, inner: string): boolean =>
  outer === "." || outer === inner || inner.startsWith(`${outer}/`);

const listedAt = (at: Path, entries: readonly FragmentEntry[] = []): Listed[] =>
  entries.map((entry, index) => ({ entry, at: [...at, index] }));

/** Each scope with its inheritance and overrides worked out: the root first, then the others as declared. */
export function listScopes(document: AgentfileDocument): Scope[] {
  const declared = new Map(
    (document.project.scopes ?? []).map((entry, index) => [
      normalisePath(entry.path),
      { entry, at: ["project", "scopes", index] },
    ]),
  );
  const resolved = new Map<string, Scope>();

  function resolve(path: string): Scope {
    const known = resolved.get(path);
    if (known) return known;
    const { entry, at } = declared.get(path) ?? {};
    const start = entry?.extends
      ? resolve(normalisePath(entry.extends))
      : { tools: document.tools, fragments: path === "." ? listedAt(["fragments"], document.fragments) : [] };
    const { tools = start.tools, fragments, fragments_add, fragments_remove = [] } = entry?.overrides ?? {};
    const overridden = (key: string) => [...(at ?? []), "overrides", key];
    const kept = (fragments ? listedAt(overridden("fragments"), fragments) : start.fragments).filter(
      (listed) => !fragments_remove.includes(listed.entry.id),
    );
    // An added fragment that the scope already has takes that one's place in the order.
    const byId = new Map(
      [...kept, ...listedAt(overridden("fragments_add"), fragments_add)].map((each) => [each.entry.id, each]),
    );
    const scope = { path, at, tools, fragments: [...byId.values()] };
    resolved.set(path, scope);
    return scope;
  }

  return [...new Set([".", ...declared.keys()])].map(resolve);
}
