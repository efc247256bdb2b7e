import { attempt, error, Refusal, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { readDocumentAt, STORED_JSON, type DocumentFormat, type ValidDocument } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { withStyleFrom } from "../../io/documents/text.js";
import { canonicalJson, getOwn, groupBy } from "../../io/documents/values.js";
import {
  validate,
  type FragmentRecord,
  type LockDocument,
  type Pin,
  type UnitRecord,
} from "../../io/generated/lock.js";
import { BASES, LOCK, PERSONAL_BASES, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { findPathFlaw, type Tree } from "../../io/tree/tree.js";
import { unitId, type Address } from "../../units/format.js";
import { createAddressResolver } from "./unit-paths.js";

/** Raise it whenever the same inputs come to render differently. An older release then leaves our output alone. */
export const RENDERER_VERSION = 1;

export type Lock = ValidDocument<LockDocument>;

/** In the place of a library's name, for a fragment that the original anamnesis installed. */
export const INHERITED = "inherited";

/** By the name of each git library. */
export type Pins = Readonly<Record<string, Pin>>;

export type InstalledScopes = LockDocument["scopes"];

/** Identifies one fragment, or one generator, in one scope. */
export interface FragmentKey {
  readonly scope: string;
  readonly id: string;
}

export const requestKey = ({ scope, id }: FragmentKey): string => `${id} ${scope}`;

export const parseAddress = (id: string, { host, file }: UnitRecord): Address => ({
  format: host,
  file,
  key: id.slice(file.length + 1),
});

function findUnitProblems({ units }: LockDocument): DocumentProblem[] {
  const hint = "Restore the lock from git.";
  return Object.entries(units).flatMap(([id, unit]): DocumentProblem[] => {
    const path = ["units", id, "file"];
    const flaw = findPathFlaw(unit.file);
    if (flaw) return [{ code: "path-unsafe", message: `The path of this unit ${flaw}.`, hint, path }];
    const suffix =
      unit.host === "file" ? /^$/ : unit.host === "markdown" ? /^#[A-Za-z0-9][\w.-]*$/ : /^#[\w.-]+(?:\/[\w.-]+)*$/;
    if (id.startsWith(unit.file) && suffix.test(id.slice(unit.file.length))) return [];
    return [{ code: "lock-inconsistent", message: "This unit's id does not fit its file.", hint, path }];
  });
}

export const EMPTY_LOCK: LockDocument = {
  schemaVersion: "1",
  lockVersion: "1",
  rendererVersion: RENDERER_VERSION,
  scopes: {},
  units: {},
  created: {},
};

export const LOCK_FORMAT: DocumentFormat<LockDocument> = {
  ...STORED_JSON,
  validate,
  check: findUnitProblems,
  conflictHint: command("update", "--apply"),
};

/** A lock from a newer release is not damaged, and rebuilding it would throw away what that release recorded. */
export const isAboutNewerLock = ({ code, pointer }: Finding): boolean =>
  code === "schema-version-unsupported" || pointer === "/lockVersion";

/** Whatever is wrong inside a lock, editing it is not the way out. */
export async function readLock(tree: Tree, path: string): Promise<Lock | undefined> {
  const lock = await attempt(() => readDocumentAt(LOCK_FORMAT, tree, path));
  if (!(lock instanceof Refusal)) return lock;
  const isDamage = (finding: Finding) =>
    finding.pointer !== undefined && finding.code !== "conflict-markers" && !isAboutNewerLock(finding);
  const hint = formatWays(["restore or rebuild it", command("doctor")]);
  throw new Refusal(lock.findings.map((finding) => (isDamage(finding) ? { ...finding, hint } : finding)));
}

export interface InstalledFragment extends FragmentKey {
  readonly record: FragmentRecord;
}

export const findInstalled = (lock: LockDocument | undefined, { scope, id }: FragmentKey): FragmentRecord | undefined =>
  getOwn(getOwn(lock?.scopes, scope), id);

export const listInstalled = (lock: LockDocument | undefined): InstalledFragment[] =>
  Object.entries(lock?.scopes ?? {}).flatMap(([scope, fragments]) =>
    Object.entries(fragments).map(([id, record]) => ({ scope, id, record })),
  );

/** The reverse of `listInstalled`. */
export function groupByScope(installed: readonly InstalledFragment[]): InstalledScopes {
  const scopes = Array.from(
    groupBy(installed, ({ scope }) => scope),
    ([scope, fragments]) => [scope, Object.fromEntries(fragments.map(({ id, record }) => [id, record]))] as const,
  );
  return Object.fromEntries(scopes);
}

/** A lock's file, saved as the text that it replaces was. */
export const serialiseLock = (lock: LockDocument, replaced = ""): Buffer =>
  Buffer.from(withStyleFrom(replaced, canonicalJson(lock)));

export const reportLockMissing = (): Finding =>
  error("lock-missing", "There is no lock, so nothing records what was rendered.", {
    file: LOCK,
    hint: command("update", "--apply"),
  });

/** What the locks say of one unit. */
export interface RecordedUnit {
  /** Where the unit is now. That differs from `record.file` once the file has become a link to another. */
  readonly address: Address;
  readonly record: UnitRecord;
  /** git ignores the unit's file, so its record and its base are this person's own. */
  readonly personal: boolean;
}

export interface Locks {
  readonly lock: Lock | undefined;
  readonly personalLock: Lock | undefined;
  readonly units: ReadonlyMap<string, RecordedUnit>;
}

export const basePath = (file: string, personal: boolean): string =>
  `${personal ? PERSONAL_BASES : BASES}/${file}.base`;

/** Follows the links on the way to each unit that the locks have. */
export async function locateUnits(tree: Tree, lock: Lock | undefined, personalLock?: Lock): Promise<Locks> {
  const resolveAddress = createAddressResolver(tree);
  const units = new Map<string, RecordedUnit>();
  for (const source of [lock, personalLock]) {
    for (const [id, record] of Object.entries(source?.value.units ?? {})) {
      const address = await resolveAddress(parseAddress(id, record), () => source?.locate(["units", id, "file"]) ?? {});
      if (units.get(unitId(address))?.record.file === address.file) continue;
      units.set(unitId(address), { address, record, personal: source !== lock });
    }
  }
  return { lock, personalLock, units };
}

export const readLocks = async (tree: Tree): Promise<Locks> =>
  locateUnits(tree, await readLock(tree, LOCK), await readLock(tree, PERSONAL_LOCK));
