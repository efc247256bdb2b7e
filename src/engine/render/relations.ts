import { error, type Finding } from "../../findings/finding.js";
import { unlessRefused } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/lists.js";
import { covers } from "../../sources/agentfile/scopes.js";
import { listRequirements, type Fragment } from "../../sources/library/manifest.js";
import type { VersionContext } from "./choose-version.js";
import type { Rendering, Selection } from "./render.js";

/** The manifest of a fragment that is not being rendered, if the version that is installed is at hand. */
async function installedManifest(
  { request: use, installed: locked }: Rendering,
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
  const byId = groupBy(renderings, ({ request: use }) => use.id);
  const findings: Finding[] = [];

  for (const rendering of renderings) {
    const { request: use } = rendering;
    const fragment =
      use.kind === "fragment" && (rendering.fresh?.fragment ?? (await installedManifest(rendering, context)));
    if (!fragment) continue;
    const place = () => context.agentfile.locate([...use.at, "id"]);
    const isTouched = (id: string) =>
      renderings.some(
        (other) => covers(other.request.scope, use.scope) && selected({ scope: other.request.scope, id }),
      );

    for (const { id, min_version: least = 1 } of listRequirements(fragment)) {
      const versions = (byId.get(id) ?? [])
        .filter((other) => covers(other.request.scope, use.scope))
        .map((other) => (other.fresh?.entry ?? other.installed ?? other.request).version);
      if (
        versions.some((version) => version >= least) ||
        !(selected(use) || selected({ scope: ".", id }) || isTouched(id))
      )
        continue;
      const [need, cure] =
        versions.length === 0
          ? [id, command("add", id)]
          : [`${id} ${least} or later`, `unpin ${id}, or update its library`];
      const hint = formatWays([`keep ${use.id}`, cure], [`drop ${use.id}`, command("remove", use.id)]);
      findings.push(error("fragment-requires", `${use.id} requires ${need}.`, { ...place(), hint }));
    }
    for (const other of (fragment.manifest.value.conflicts ?? []).flatMap((id) => byId.get(id) ?? [])) {
      const meet = covers(other.request.scope, use.scope) || covers(use.scope, other.request.scope);
      if (other === rendering || !meet || !(selected(use) || selected(other.request))) continue;
      const message = `${use.id} cannot be used together with ${other.request.id}.`;
      findings.push(
        error("fragment-conflicts", message, { ...place(), hint: "Keep one of the two in the Agentfile." }),
      );
    }
  }
  return findings;
}
