import { groupBy } from "../../io/documents/lists.js";
import { decode, plain } from "../../io/documents/text.js";
import type { Finding } from "../../findings/finding.js";
import { attempt, mapOrRefuse, Refusal, unlessRefused } from "../../findings/refusal.js";
import type { LockedUnit } from "../../io/generated/lock.js";
import { hostFile, type HostFile } from "../../units/managed-file.js";
import { unitId, type Address, type Content, type Found } from "../../units/format.js";
import { holdsEntries, HOSTS } from "../../units/formats.js";
import { HOST_BYTES } from "../../io/tree/limits.js";
import { readThrough } from "../../io/tree/paths.js";
import { baseHash } from "./fingerprints.js";
import { basePath, hostOfBase, type Records } from "./locks.js";

/** A unit as the project has it: all but theirs. */
export interface Unit {
  readonly id: string;
  readonly address: Address;
  readonly record: LockedUnit | undefined;
  readonly personal: boolean;
  /** Undefined where there is none, and where it is lost. */
  readonly base: Content | undefined;
  readonly ours: Found | undefined;
}

export interface Survey extends Omit<Records, "units"> {
  readonly units: ReadonlyMap<string, Unit>;
  readonly hosts: ReadonlyMap<string, HostFile>;
  /** By the base's own path. One that cannot be read is left out. */
  readonly bases: ReadonlyMap<string, HostFile>;
  /** The bases that hold conflict markers, with the line of the first. They count as unreadable. */
  readonly conflictedBases: ReadonlyMap<string, number>;
  /** About the hosts whose markers are broken, or that do not parse. Their units are left out. */
  readonly broken: readonly Finding[];
}

export const isBaseLost = ({ record, base }: Unit): boolean => record?.base !== undefined && !base;

/** Reads ours and base for every unit in the locks, and for those at `wanted`. */
export async function surveyUnits(records: Records, wanted: readonly Address[] = []): Promise<Survey> {
  const { tree } = records;
  const recorded = [...records.units.values()];
  const addresses = new Map(
    [...wanted, ...recorded.map(({ address }) => address)].map((address) => [unitId(address), address]),
  );
  const [hosts, bases] = [new Map<string, HostFile>(), new Map<string, HostFile>()];
  const broken: Finding[] = [];
  const conflictedBases = new Map<string, number>();

  await mapOrRefuse(
    groupBy(addresses.values(), ({ file }) => file),
    async ([file, inFile]) => {
      const expected = inFile.filter((address) => {
        const record = records.units.get(unitId(address))?.record;
        return record?.base !== undefined && record.kept !== "deleted";
      });
      const bytes = await tree.read(file, HOST_BYTES);
      const host = await attempt(() =>
        hostFile(
          inFile[0].host,
          file,
          bytes,
          expected.map(({ key }) => key),
        ),
      );
      if (!(host instanceof Refusal)) hosts.set(file, host);
      // A file that is not ours at all, since all of its units are withheld, matters only once they are wanted.
      else if (![...wanted, ...expected].some((address) => address.file === file) && holdsEntries(inFile[0].host))
        hosts.set(file, { kind: inFile[0].host, text: undefined, units: new Map() });
      else if (holdsEntries(inFile[0].host) || host.findings.every(({ code }) => code === "broken-markers"))
        broken.push(...host.findings);
      else throw host;
    },
  );

  // Where a unit has no record its base still counts as read, so that writing one leaves its neighbours' alone.
  const basePaths = new Map([
    ...wanted.map(({ file, host }) => [basePath(file, false), host] as const),
    ...recorded.map(({ record, personal }) => [basePath(record.file, personal), record.host] as const),
  ]);
  await mapOrRefuse(basePaths, async ([path, kind]) => {
    const bytes = await readThrough(tree, path, HOST_BYTES);
    const line = bytes?.includes("<<<<<<<") ? HOSTS[kind].conflictLine(plain(bytes.toString())) : undefined;
    if (line !== undefined) return void conflictedBases.set(path, line);
    // A file that nobody has touched is its own base, and has been read.
    const twin = hosts.get(hostOfBase(path));
    if (
      twin?.text !== undefined &&
      twin.kind === kind &&
      bytes?.equals((await tree.read(hostOfBase(path), HOST_BYTES)) ?? Buffer.alloc(0))
    )
      return void bases.set(path, twin);
    const base = await unlessRefused(() => hostFile(kind, path, bytes));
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
  return { ...records, units, hosts, bases, conflictedBases, broken };
}
