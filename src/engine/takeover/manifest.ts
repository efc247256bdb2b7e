import { posix } from "node:path";
import { ENTRY_FILES } from "../../clients/places.js";
import { unlessRefused } from "../../findings/finding.js";
import { parseJson } from "../../io/documents/json.js";
import { readDocumentAt, type DocumentFormat } from "../../io/documents/pipeline.js";
import { sha256 } from "../../io/documents/text.js";
import { groupBy } from "../../io/documents/values.js";
import { validate, type OriginalManifest } from "../../io/generated/original-manifest.js";
import { readPastVersions } from "../../io/git/commit-tree.js";
import { openRepository } from "../../io/git/open.js";
import type { Repository } from "../../io/git/repository.js";
import { ORIGINAL_MANIFEST } from "../../io/tree/layout.js";
import { isExecutable, type FileChange } from "../../io/tree/overlay.js";
import { MANAGED_FILE_BYTES, resolvePath } from "../../io/tree/tree.js";
import { covers } from "../../sources/agentfile/scopes.js";
import { unitId, type Address, type Content } from "../../units/format.js";
import { parseManagedFile } from "../../units/managed-file.js";
import type { Project } from "../project.js";
import { listRequests } from "../render/requests.js";
import { baseHash, keptHash } from "../state/fingerprints.js";
import type { UnitRecord } from "../state/lock-file.js";
import { groupByScope, INHERITED, locateUnits, RENDERER_VERSION } from "../state/lock.js";
import { readState, type Unit } from "../state/read-state.js";
import { toFileChanges } from "../write/file-changes.js";
import { followLinks } from "../write/prepare-changes.js";
import { computeOriginalHashes } from "./hashes.js";

const ORIGINAL: DocumentFormat<OriginalManifest> = {
  limit: MANAGED_FILE_BYTES,
  parse: parseJson,
  version: { field: "version", supported: [1] },
  validate,
};

/** The version of a unit that has `hash`: the present one, or else one from git history. */
async function findBase(hash: string, address: Address, present: Buffer, repository: Repository | undefined) {
  async function readBase(bytes: Buffer): Promise<Content | undefined> {
    if (!computeOriginalHashes(bytes, address).includes(hash)) return undefined;
    return unlessRefused(() => parseManagedFile(address.format, address.file, bytes).units.get(address.key));
  }
  async function searchHistory(): Promise<Content | undefined> {
    for await (const bytes of readPastVersions(repository, address.file)) {
      const base = await readBase(bytes);
      if (base) return base;
    }
    return undefined;
  }
  // History that cannot be read leaves the base lost, which the plan can cope with.
  return (await readBase(present)) ?? unlessRefused(searchHistory);
}

/** The files that the manifest's units lie in. The original also listed files that hold entries, which are not one unit. */
function listEntries({ regions = [], files = [] }: Partial<OriginalManifest>) {
  const shared = new Set([...ENTRY_FILES, ...regions.map(({ file }) => file)]);
  return [
    ...regions.map((entry) => ({ ...entry, format: "markdown" as const, path: entry.file, key: entry.region_id })),
    ...files.filter(({ path }) => !shared.has(path)).map((entry) => ({ ...entry, format: "file" as const, key: "" })),
  ];
}

/** The lock and the bases that stand for the original anamnesis's manifest. Every edit so far counts as kept. */
export async function convertManifest({ tree, agentfile, generators }: Project): Promise<FileChange[]> {
  const entries = listEntries((await readDocumentAt(ORIGINAL, tree, ORIGINAL_MANIFEST))?.value ?? {});
  const requests = groupBy(listRequests(agentfile.value, generators), ({ id }) => id);
  const repository = await openRepository(tree.root);

  const units = new Map<string, Unit>();
  for (const { format, path, key, fragment_id: fragment, last_applied_hash: hash } of entries) {
    // The original also wrote in .git, where nothing is ours to change.
    const file = await unlessRefused(() => resolvePath(tree, path, { stubs: format === "markdown" }));
    if (file === undefined) continue;
    const address = { format, file, key };
    const present = await tree.read(file, MANAGED_FILE_BYTES);
    const ours = parseManagedFile(format, file, present).units.get(key);
    if (!present || !ours) continue;

    const base = await findBase(hash, address, present, repository);
    const entry = await tree.entry(file);
    const scopes = (requests.get(fragment) ?? []).map(({ scope }) => scope);
    const [nearest] = scopes.filter((scope) => covers(scope, posix.dirname(path))).sort((a, b) => b.length - a.length);
    const record: UnitRecord = {
      file,
      host: format,
      fragment,
      scope: nearest ?? scopes[0] ?? ".",
      source: ORIGINAL_MANIFEST,
      inherited: true,
      base: base ? baseHash(base.text) : hash,
      kept: keptHash(base?.text ?? "", ours.text, address),
      executable: (format === "file" && entry?.kind === "file" && isExecutable(entry.mode)) || undefined,
    };
    units.set(unitId(address), { id: unitId(address), address, record, personal: false, base, ours });
  }

  const installed = [...new Set(entries.map(({ fragment_id: id }) => id))]
    .flatMap((id) => requests.get(id) ?? [])
    .map(({ scope, id, inputs, version }) => ({
      scope,
      id,
      record: { inputs, version, library: INHERITED, renderer: RENDERER_VERSION, digest: sha256(""), sources: {} },
    }));
  const state = { ...(await readState(tree, await locateUnits(tree, undefined))), units };
  return followLinks(tree, toFileChanges(state, [], { scopes: groupByScope(installed) }));
}
