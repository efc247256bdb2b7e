import { attempt, Refusal } from "../../findings/finding.js";
import { getOwn } from "../../io/documents/values.js";
import { findCommitItem } from "../../io/git/commit-tree.js";
import { isRegularFile, Mode, type Commit, type Repository } from "../../io/git/repository.js";
import { LOCK } from "../../io/tree/layout.js";
import { memo } from "../../io/tree/memo.js";
import type { FormatName, FoundContent } from "../../units/format.js";
import { parseManagedFile } from "../../units/managed-file.js";
import { basePath, keptBasePath } from "../state/bases.js";
import { baseHash } from "../state/fingerprints.js";
import { parseAddress, parseLock, type LockDocument, type UnitRecord } from "../state/lock-file.js";

/** What a unit was called at some time. Its file, and the project itself, may have moved since. */
export interface UnitName {
  readonly prefix: string;
  readonly id: string;
  readonly format: FormatName;
  readonly file: string;
  readonly key: string;
}

/** A unit as one commit has it. */
export interface UnitVersion {
  readonly name: UnitName;
  readonly record: UnitRecord;
  readonly text: string | undefined;
  /** Undefined where the commit lacks the base. */
  readonly base: string | undefined;
}

export const toUnitName = (prefix: string, id: string, record: UnitRecord): UnitName => ({
  prefix,
  id,
  ...parseAddress(id, record),
});

/** The files whose changes can change a unit. */
export const listUnitPaths = ({ prefix, file }: UnitName): string[] => [prefix + LOCK, prefix + file];

const CACHED_VERSIONS = 16;

/** Reads locks and units out of commits, and remembers what one walk through history needs again. */
export class Past {
  private readonly parsers = new Map<string, (id: string) => Promise<ReadonlyMap<string, FoundContent> | Refusal>>();
  private readonly readLock = this.createParser((bytes) => parseLock(LOCK, bytes).value);
  private readonly lastChanges = new Map<string, Promise<Commit | undefined>>();
  private readonly findDepartures = memo((edge) => {
    const [parent = "", commit] = edge.split(" ");
    return this.repository.departures(parent, commit);
  }, CACHED_VERSIONS);

  constructor(readonly repository: Repository) {}

  private createParser<T>(parse: (bytes: Buffer) => T): (id: string) => Promise<T | Refusal> {
    return memo(async (id) => {
      const { bytes } = await this.repository.blob(id);
      return bytes ? attempt(() => parse(bytes)) : new Refusal([]);
    }, CACHED_VERSIONS);
  }

  lastChange(paths: readonly string[], from: string): Promise<Commit | undefined> {
    const key = [from, ...paths].join("\0");
    const commit = this.lastChanges.get(key) ?? this.repository.lastChange(paths, from);
    this.lastChanges.set(key, commit);
    return commit;
  }

  departures(parent: string, commit: string) {
    return this.findDepartures(`${parent} ${commit}`);
  }

  /** The path in `parent` of a file that `commit` renamed. */
  async findFormerPath(path: string, commit: string, parent: string): Promise<string | undefined> {
    if (await findCommitItem(this.repository, parent, path)) return undefined;
    return [...(await this.departures(parent, commit))].find(([, renamed]) => renamed === path)?.[0];
  }

  /** The id of a regular file's content, or with `orLink` of a link's target. */
  async findBlob(commit: string, path: string, orLink = false): Promise<string | undefined> {
    const item = await findCommitItem(this.repository, commit, path);
    return item && (isRegularFile(item) || (orLink && item.mode === Mode.link)) ? item.id : undefined;
  }

  /** A file that was committed broken counts as unchanged, so that its units do not seem to go and come back. */
  private async readLastValid<T>(
    commit: string,
    path: string,
    parse: (id: string) => Promise<T | Refusal>,
    orLink = false,
  ): Promise<T | undefined> {
    for (let at: string | undefined = commit; at; at = (await this.lastChange([path], at))?.parents[0]) {
      const id = await this.findBlob(at, path, orLink);
      const value = id === undefined ? undefined : await parse(id);
      if (!(value instanceof Refusal)) return value;
    }
    return undefined;
  }

  async readLockedUnits(commit: string, prefix: string): Promise<LockDocument["units"] | undefined> {
    return (await this.readLastValid(commit, prefix + LOCK, this.readLock))?.units;
  }

  private async readText(commit: string, path: string, { format, key }: UnitName): Promise<string | undefined> {
    const parse = this.parsers.get(format) ?? this.createParser((bytes) => parseManagedFile(format, "", bytes).units);
    this.parsers.set(format, parse);
    return (await this.readLastValid(commit, path, parse, format === "link"))?.get(key)?.text;
  }

  /** The first of `names` that the commit's lock has, with its record. A withheld unit was never written. */
  async findLockedUnit(
    commit: string,
    names: readonly UnitName[],
  ): Promise<Pick<UnitVersion, "name" | "record"> | undefined> {
    for (const name of names) {
      const record = getOwn(await this.readLockedUnits(commit, name.prefix), name.id);
      if (record?.base !== undefined) return { name, record };
    }
    return undefined;
  }

  /** The unit that has had `names`. The unit's file may move a commit before the lock does, or after. */
  async unit(commit: string, names: readonly UnitName[]): Promise<UnitVersion | undefined> {
    const recorded = await this.findLockedUnit(commit, names);
    if (!recorded) return undefined;
    const { name, record } = recorded;
    let text: string | undefined;
    for (const each of new Set([name, ...names])) text ??= await this.readText(commit, each.prefix + each.file, each);
    const paths = [
      basePath(name.file, false),
      ...(name.format === "file" ? [keptBasePath(record.base ?? "", false)] : []),
    ];
    const stored = await Promise.all(paths.map((path) => this.readText(commit, name.prefix + path, name)));
    const base = record.added
      ? ""
      : [...stored, text].find((each) => each !== undefined && baseHash(each) === record.base);
    return { name, record, text, base };
  }
}
