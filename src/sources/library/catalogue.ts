import { attempt, error, Refusal, type Finding, type Place } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { memo } from "../../io/tree/memo.js";
import { listCandidateIds, locate, type Library } from "./libraries.js";
import { listRequirements, readFragment, type Fragment } from "./manifest.js";

/** The fragments that the libraries offer. Each manifest is read once, however many scopes use it. */
export interface Catalogue {
  /** The current version of a fragment, from the first library that has it. */
  find(id: string): Promise<Fragment | undefined>;
  /** Refuses where `find` gives nothing. `origin` is where the id was written. */
  get(id: string, origin?: Place): Promise<Fragment>;
  /** Every fragment but those in `except`. A broken fragment gives only warnings, since nobody asked for it. */
  all(except?: ReadonlySet<string>): Promise<{ fragments: Fragment[]; findings: Finding[] }>;
}

export function createCatalogue(libraries: readonly Library[]): Catalogue {
  const find = memo(async (id) => {
    const location = await locate(libraries, id);
    return location && readFragment(location);
  });

  return {
    find,
    async get(id, origin) {
      const ids = await listCandidateIds(libraries);
      const fragment = ids.includes(id) ? await find(id) : undefined;
      if (fragment) return fragment;
      const hint = ids.includes(id)
        ? "Its folder needs a fragment.yaml."
        : (didYouMean(id, ids) ?? "Name its library with --library DIR. `anamnesis list` shows what is on offer.");
      throw new Refusal([error("fragment-unknown", `No library has a fragment called ${id}.`, { ...origin, hint })]);
    },
    async all(except) {
      const ids = (await listCandidateIds(libraries)).filter((id) => !except?.has(id));
      const results = await Promise.all(ids.map((id) => attempt(() => find(id))));
      return {
        fragments: results.flatMap((result) => (result === undefined || result instanceof Refusal ? [] : [result])),
        findings: results
          .flatMap((result) => (result instanceof Refusal ? result.findings : []))
          .map((finding) => ({ ...finding, severity: "warning" })),
      };
    },
  };
}

/** `fragments` with what they require, each after its requirements. Ids that are `present` are left out. */
export async function withRequirements(
  catalogue: Catalogue,
  fragments: readonly Fragment[],
  present: ReadonlySet<string> = new Set(),
): Promise<Fragment[]> {
  const visited = new Set(present);
  const ordered: Fragment[] = [];
  async function visit(fragment: Fragment): Promise<void> {
    visited.add(fragment.id);
    for (const [index, { id }] of listRequirements(fragment).entries()) {
      if (!visited.has(id)) await visit(await catalogue.get(id, fragment.manifest.locate(["requires", index])));
    }
    ordered.push(fragment);
  }
  for (const fragment of fragments) if (!ordered.includes(fragment)) await visit(fragment);
  return ordered;
}
