import type { Finding } from "../../findings/finding.js";
import { attempt, mapOrRefuse, Refusal, unlessRefused } from "../../findings/refusal.js";
import { groupBy } from "../../io/documents/lists.js";
import { decode, toPlainText } from "../../io/documents/text.js";
import type { UnitRecord } from "../../io/generated/lock.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import { readThrough } from "../../io/tree/paths.js";
import { unitId, type Address, type Content, type FoundContent } from "../../units/format.js";
import { FILE_FORMATS, holdsEntries } from "../../units/formats.js";
import { parseManagedFile, type ManagedFile } from "../../units/managed-file.js";
import { baseHash } from "./fingerprints.js";
import { basePath, fileForBase, type Locks } from "./read-locks.js";

/** A unit as the project has it: all but theirs. */
export interface Unit {
  readonly id: string;
  readonly address: Address;
  readonly record: UnitRecord | undefined;
  readonly personal: boolean;
  /** Undefined where there is none, and where it is lost. */
  readonly base: Content | undefined;
  readonly ours: FoundContent | undefined;
}

export interface ProjectState extends Omit<Locks, "units"> {
  readonly units: ReadonlyMap<string, Unit>;
  readonly files: ReadonlyMap<string, ManagedFile>;
  /** By the base's own path. One that cannot be read is left out. */
  readonly bases: ReadonlyMap<string, ManagedFile>;
  /** The bases that hold conflict markers, with the line of the first. They count as unreadable. */
  readonly conflictedBases: ReadonlyMap<string, number>;
  /** About the hosts whose markers are broken, or that do not parse. Their units are left out. */
  readonly broken: readonly Finding[];
}

export const isBaseLost = ({ record, base }: Unit): boolean => record?.base !== undefined && !base;

/** Reads ours and base for every unit in the locks, and for those at `wanted`. */
export async function readState(records: Locks, wanted: readonly Address[] = []): Promise<ProjectState> {
  const { tree } = records;
  const recorded = [...records.units.values()];
  const addresses = new Map(
    [...wanted, ...recorded.map(({ address }) => address)].map((address) => [unitId(address), address]),
  );
  const hosts = new Map<string, ManagedFile>();
  const bases = new Map<string, ManagedFile>();
  const broken: Finding[] = [];
  const conflictedBases = new Map<string, number>();

  await mapOrRefuse(
    groupBy(addresses.values(), ({ file }) => file),
    async ([file, inFile]) => {
      const expected = inFile.filter((address) => {
        const record = records.units.get(unitId(address))?.record;
        return record?.base !== undefined && record.kept !== "deleted";
      });
      const bytes = await tree.read(file, MANAGED_FILE_BYTES);
      const host = await attempt(() =>
        parseManagedFile(
          inFile[0].format,
          file,
          bytes,
          expected.map(({ key }) => key),
        ),
      );
      if (!(host instanceof Refusal)) hosts.set(file, host);
      // A file that is not ours at all, since all of its units are withheld, matters only once they are wanted.
      else if (![...wanted, ...expected].some((address) => address.file === file) && holdsEntries(inFile[0].format))
        hosts.set(file, { format: inFile[0].format, text: undefined, units: new Map() });
      else if (holdsEntries(inFile[0].format) || host.findings.every(({ code }) => code === "broken-markers"))
        broken.push(...host.findings);
      else throw host;
    },
  );

  // Where a unit has no record its base still counts as read, so that writing one leaves its neighbours' alone.
  const basePaths = new Map([
    ...wanted.map(({ file, format: host }) => [basePath(file, false), host] as const),
    ...recorded.map(({ record, personal }) => [basePath(record.file, personal), record.host] as const),
  ]);
  await mapOrRefuse(basePaths, async ([path, kind]) => {
    const bytes = await readThrough(tree, path, MANAGED_FILE_BYTES);
    const line = bytes?.includes("<<<<<<<")
      ? FILE_FORMATS[kind].conflictLine(toPlainText(bytes.toString()))
      : undefined;
    if (line !== undefined) return void conflictedBases.set(path, line);
    // A file that nobody has touched is its own base, and has been read.
    const twin = hosts.get(fileForBase(path));
    if (
      twin?.text !== undefined &&
      twin.format === kind &&
      bytes?.equals((await tree.read(fileForBase(path), MANAGED_FILE_BYTES)) ?? Buffer.alloc(0))
    )
      return void bases.set(path, twin);
    const base = await unlessRefused(() => parseManagedFile(kind, path, bytes));
    if (base) bases.set(path, base);
  });

  const units = new Map<string, Unit>();
  for (const [id, address] of addresses) {
    const host = hosts.get(address.file);
    if (!host) continue;
    const { record, personal = false, inheritedBase } = records.units.get(id) ?? {};
    const stored = inheritedBase ?? (record && bases.get(basePath(record.file, personal))?.units.get(address.key));
    const base = stored && baseHash(stored.text) === record?.base ? stored : undefined;
    const ours = host.units.get(address.key);
    // Text that was saved in another encoding is a slip, and no edit.
    if (ours?.bytes && base && !base.bytes) decode(ours.bytes, address.file);
    units.set(id, { id, address, record, personal, base, ours });
  }
  return { ...records, units, files: hosts, bases, conflictedBases, broken };
}
