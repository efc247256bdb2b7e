import { error, refuse, type Finding } from "../../findings/finding.js";
import { makeSkillName, SKILL_NAME_RULE } from "../../io/documents/names.js";
import { readValues, validateParsed, type DocumentFormat, type ValidDocument } from "../../io/documents/pipeline.js";
import { problemAt, type DocumentProblem } from "../../io/documents/schema-errors.js";
import { findRepeats } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type Capability, type FragmentManifest } from "../../io/generated/fragment.js";
import { DOCUMENT_BYTES, readThrough } from "../../io/tree/tree.js";
import { MANIFEST, type Location } from "./libraries.js";
import { withoutNewerParts } from "./newer-parts.js";

/** One version of a fragment, before its sources are read. */
export interface Fragment extends Location {
  readonly manifest: ValidDocument<FragmentManifest>;
  readonly version: number;
}

/** Equal for two capabilities that would write the same unit. */
export function identifyOutput(capability: Capability): string {
  if (capability.type === "executable_hook") return `hook ${capability.event} ${capability.source}`;
  const name = "region" in capability ? capability.region : "name" in capability ? capability.name : "";
  return [capability.type, name, ...(capability.adapters_supported ?? [])].join(" ");
}

function* checkCapabilities({ capabilities = [] }: FragmentManifest): Iterable<DocumentProblem> {
  for (const index of findRepeats(capabilities.map(identifyOutput))) {
    const message = "An earlier capability of this fragment writes the same unit.";
    const hint = "Give it another region or name, or join the two sources.";
    yield problemAt(["capabilities", index], "capability-duplicate", message, hint);
  }
  for (const [index, capability] of capabilities.entries()) {
    if (capability.type === "skill" && capability.name !== makeSkillName(capability.name)) {
      const hint = `Call it ${makeSkillName(capability.name)}.`;
      yield problemAt(["capabilities", index, "name"], "schema-constraint-failed", SKILL_NAME_RULE, hint);
    }
    if (capability.type !== "mcp_server") continue;
    const isLocal = capability.command ?? capability.args ?? capability.env;
    const isRemote = capability.url ?? capability.headers;
    if ((capability.command && !isRemote) || (capability.url && !isLocal)) continue;
    const message = "A server has either `command`, with `args` and `env`, or `url`, with `headers`.";
    yield problemAt(["capabilities", index, "type"], "schema-constraint-failed", message, "Give one of the two.");
  }
}

export const FRAGMENT: DocumentFormat<FragmentManifest> = {
  limit: DOCUMENT_BYTES,
  parse: parseYaml,
  validate,
  check: (manifest) => [...checkCapabilities(manifest)],
};

export async function readFragment(location: Location): Promise<Fragment> {
  const { tree, within, isAuthored } = location.library;
  const path = `${location.folder}/${MANIFEST}`;
  const bytes = await readThrough(tree, path, FRAGMENT.limit, { within });
  const [parsed] = readValues(FRAGMENT, tree.name(path), bytes ?? Buffer.alloc(0));
  const manifest = validateParsed(FRAGMENT, isAuthored ? parsed : withoutNewerParts(location.id, parsed));
  if (manifest.value.id !== location.id) {
    refuse("fragment-id-mismatch", "A fragment's `id` must be the name of its folder.", {
      ...manifest.locate(["id"]),
      hint: `Write \`id: ${location.id}\`, or rename the folder.`,
    });
  }
  return { ...location, manifest, version: manifest.value.version };
}

export function listRequirements({ manifest }: Fragment): { id: string; min_version?: number }[] {
  return (manifest.value.requires ?? []).map((required) =>
    typeof required === "string" ? { id: required } : required,
  );
}

export const conflictsWith = (one: Fragment, other: Fragment): boolean =>
  Boolean(one.manifest.value.conflicts?.includes(other.id) || other.manifest.value.conflicts?.includes(one.id));

/** About an archive whose folder says `name`, and whose manifest says otherwise. */
export const reportArchiveMismatch = ({ id, manifest }: Fragment, name: string | number): Finding =>
  error("pinned-archive-mismatch", `This archive of ${id} should be version ${name}.`, {
    ...manifest.locate(["version"]),
    hint: "Correct `version`, or rename the archive's folder.",
  });
