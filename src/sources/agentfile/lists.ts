import type { Path } from "../../io/documents/values.js";
import type { AgentfileDocument, FragmentEntry } from "../../io/generated/agentfile.js";

/** Every list of fragments in an Agentfile, with where it is. */
export function findFragmentLists({ fragments, project }: AgentfileDocument): { at: Path; entries: FragmentEntry[] }[] {
  const inScopes = (project.scopes ?? []).flatMap(({ overrides }, index) =>
    (["fragments", "fragments_add"] as const).map((key) => ({
      at: ["project", "scopes", index, "overrides", key],
      entries: overrides?.[key] ?? [],
    })),
  );
  return [{ at: ["fragments"], entries: fragments }, ...inScopes];
}
