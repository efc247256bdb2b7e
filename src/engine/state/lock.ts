import { error, type Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/lists.js";
import { readDocumentAt, STORED_JSON, type DocumentFormat, type ValidDocument } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { withStyleFrom } from "../../io/documents/text.js";
import { canonicalJson, getOwn } from "../../io/documents/values.js";
import {
  validate,
  type FragmentRecord,
  type LockDocument,
  type Pin,
  type UnitRecord,
} from "../../io/generated/lock.js";
import { LOCK } from "../../io/tree/layout.js";
import { findPathFlaw } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { Address } from "../../units/format.js";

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
