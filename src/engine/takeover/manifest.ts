import { posix } from "node:path";
import { ENTRY_FILES } from "../../clients/clients.js";
import { unlessRefused } from "../../findings/refusal.js";
import { parseJson } from "../../io/documents/json.js";
import { groupBy } from "../../io/documents/lists.js";
import { documentAt, type DocumentFormat } from "../../io/documents/pipeline.js";
import { sha256 } from "../../io/documents/text.js";
import { asSet } from "../../io/documents/values.js";
import type { LockDocument, UnitRecord } from "../../io/generated/lock.js";
import { validate, type OriginalManifest } from "../../io/generated/original-manifest.js";
import { readPastVersions } from "../../io/git/commit-tree.js";
import { openRepository } from "../../io/git/open.js";
import type { Repository } from "../../io/git/repository.js";
import { ORIGINAL_MANIFEST } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import { isExecutable } from "../../io/tree/overlay.js";
import { resolvePath } from "../../io/tree/paths.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { readAgentfile } from "../../sources/agentfile/discover.js";
import { covers } from "../../sources/agentfile/scopes.js";
import { unitId, type Address, type Content } from "../../units/format.js";
import { parseManagedFile } from "../../units/managed-file.js";
import { listRequests, RENDERER_VERSION } from "../render/requests.js";
import { baseHash, keptHash } from "../state/fingerprints.js";
import { groupByScope, INHERITED, type Lock } from "../state/lock.js";
import { computeOriginalHashes } from "./hashes.js";

const MANIFEST: DocumentFormat<OriginalManifest> = {
  limit: MANAGED_FILE_BYTES,
  parse: parseJson,
  version: { field: "version", supported: [1] },
  validate,
};

/** The version of a unit that has `hash`: the present one, or else one from git history. */
async function baseWith(hash: string, address: Address, present: Buffer, repository: Repository | undefined) {
  async function baseIn(bytes: Buffer): Promise<Content | undefined> {
    if (!computeOriginalHashes(bytes, address).includes(hash)) return undefined;
    return unlessRefused(() => parseManagedFile(address.format, address.file, bytes).units.get(address.key));
  }
  async function inHistory(): Promise<Content | undefined> {
    for await (const bytes of readPastVersions(repository, address.file)) {
      const base = await baseIn(bytes);
      if (base) return base;
    }
    return undefined;
  }
  // History that cannot be read leaves the base lost, which the plan can cope with.
  return (await baseIn(present)) ?? unlessRefused(inHistory);
}

/**
 * The lock and the bases that stand for the original anamnesis's manifest. Every edit so far counts as kept. Nothing is
 * written: the first command that changes the lock writes these too.
 */
export async function takeOver(tree: WorkTree): Promise<{ lock: Lock; bases: Map<string, Content> }> {
  const { regions = [], files = [] } = (await documentAt(MANIFEST, tree, ORIGINAL_MANIFEST))?.value ?? {};
  const shared = new Set([...ENTRY_FILES, ...regions.map(({ file }) => file)]);
  const entries = [
    ...regions.map((entry) => ({ ...entry, host: "markdown" as const, path: entry.file, key: entry.region_id })),
    ...files.filter(({ path }) => !shared.has(path)).map((entry) => ({ ...entry, host: "file" as const, key: "" })),
  ];
  const usesById = groupBy(listRequests((await readAgentfile(tree)).value), ({ id }) => id);
  const repository = await openRepository(tree.root);
  const units = new Map<string, UnitRecord>();
  const bases = new Map<string, Content>();

  for (const { host, path, key, fragment_id: fragment, last_applied_hash: hash } of entries) {
    // It also wrote in .git, where nothing is ours to change.
    const file = await unlessRefused(() => resolvePath(tree, path, { stubs: host === "markdown" }));
    if (file === undefined) continue;
    const address = { format: host, file, key };
    const present = await tree.read(file, MANAGED_FILE_BYTES);
    const entry = await tree.entry(file);
    const ours = parseManagedFile(host, file, present).units.get(key);
    if (!present || !ours) continue;

    const base = await baseWith(hash, address, present, repository);
    const scopes = (usesById.get(fragment) ?? []).map(({ scope }) => scope);
    const [nearest = scopes[0] ?? "."] = scopes
      .filter((scope) => covers(scope, posix.dirname(path)))
      .sort((a, b) => b.length - a.length);
    if (base) bases.set(unitId(address), base);
    units.set(unitId(address), {
      file,
      host,
      fragment,
      scope: nearest,
      source: ORIGINAL_MANIFEST,
      inherited: true,
      base: base ? baseHash(base.text) : hash,
      kept: keptHash(base?.text ?? "", ours.text),
      executable: (host === "file" && entry?.kind === "file" && isExecutable(entry.mode)) || undefined,
    });
  }

  const installed = [...new Set(entries.map(({ fragment_id: id }) => id))]
    .flatMap((id) => usesById.get(id) ?? [])
    .map(({ scope, id, inputs, version }) => ({
      scope,
      id,
      record: { inputs, version, library: INHERITED, sourceHash: sha256(""), sources: {} },
    }));
  const value: LockDocument = {
    schemaVersion: "1",
    lockVersion: "1",
    rendererVersion: RENDERER_VERSION,
    scopes: groupByScope(installed),
    units: Object.fromEntries(units),
    created: asSet([...units.values()].filter(({ host }) => host === "file").map(({ file }) => file)),
  };
  const locate = () => ({ file: ORIGINAL_MANIFEST });
  return { lock: { file: ORIGINAL_MANIFEST, text: "", value, locate, madeBy: "takeover" }, bases };
}
