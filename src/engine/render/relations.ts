import { covers } from "../../sources/agentfile/scopes.js";
import { groupBy } from "../../io/documents/lists.js";
import { error, type Finding } from "../../findings/finding.js";
import { unlessRefused } from "../../findings/refusal.js";
import { command, ways } from "../../findings/wording.js";
import { requirementsOf, type Fragment } from "../../sources/library/manifest.js";
import type { VersionContext } from "./choose-version.js";
import type { Rendering, Selection } from "./render.js";

/** The manifest of a fragment that is not being rendered, if the version that is installed is at hand. */
async function installedManifest(
  { use, locked }: Rendering,
  { catalogue }: VersionContext,
): Promise<Fragment | undefined> {
  const found = await unlessRefused(() => catalogue.find(use.id));
  return found?.library.name === locked?.library && found?.version === locked?.version ? found : undefined;
}

/** Unmet `requires` and `conflicts`, where the run touches either fragment. A scope sees those of the scopes above it. */
export async function relationFindings(
  renderings: readonly Rendering[],
  selected: Selection,
  context: VersionContext,
): Promise<Finding[]> {
  const byId = groupBy(renderings, ({ use }) => use.id);
  const findings: Finding[] = [];

  for (const rendering of renderings) {
    const { use } = rendering;
    const fragment =
      use.kind === "fragment" && (rendering.fresh?.fragment ?? (await installedManifest(rendering, context)));
    if (!fragment) continue;
    const place = () => context.agentfile.locate([...use.at, "id"]);
    const isTouched = (id: string) =>
      renderings.some((other) => covers(other.use.scope, use.scope) && selected({ scope: other.use.scope, id }));

    for (const { id, min_version: least = 1 } of requirementsOf(fragment)) {
      const versions = (byId.get(id) ?? [])
        .filter((other) => covers(other.use.scope, use.scope))
        .map((other) => (other.fresh?.entry ?? other.locked ?? other.use).version);
      if (
        versions.some((version) => version >= least) ||
        !(selected(use) || selected({ scope: ".", id }) || isTouched(id))
      )
        continue;
      const [need, cure] =
        versions.length === 0
          ? [id, command("add", id)]
          : [`${id} ${least} or later`, `unpin ${id}, or update its library`];
      const hint = ways([`keep ${use.id}`, cure], [`drop ${use.id}`, command("remove", use.id)]);
      findings.push(error("fragment-requires", `${use.id} requires ${need}.`, { ...place(), hint }));
    }
    for (const other of (fragment.manifest.value.conflicts ?? []).flatMap((id) => byId.get(id) ?? [])) {
      const meet = covers(other.use.scope, use.scope) || covers(use.scope, other.use.scope);
      if (other === rendering || !meet || !(selected(use) || selected(other.use))) continue;
      const message = `${use.id} cannot be used together with ${other.use.id}.`;
      findings.push(
        error("fragment-conflicts", message, { ...place(), hint: "Keep one of the two in the Agentfile." }),
      );
    }
  }
  return findings;
}
