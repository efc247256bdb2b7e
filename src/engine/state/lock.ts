import type { Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/lists.js";
import { documentAt, type DocumentFormat, type ValidDocument } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { STORED } from "../../io/documents/stored.js";
import { styledLike } from "../../io/documents/text.js";
import { canonicalJson, getOwn, sameValue } from "../../io/documents/values.js";
import { validate, type FragmentRecord, type LockDocument, type UnitRecord } from "../../io/generated/lock.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { pathFlaw } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { Address } from "../../units/format.js";

export interface Lock extends ValidDocument<LockDocument> {
  /**
   * `value` is not what the file holds. It is a merge of the two sides of a conflict there, or there is no file and it
   * stands for the original anamnesis's manifest.
   */
  readonly madeBy?: "healing" | "takeover";
}

/** In the place of a library's name, for a fragment that the original anamnesis installed. */
export const INHERITED = "inherited";

export type InstalledScopes = LockDocument["scopes"];

export const parseAddress = (id: string, { host, file }: UnitRecord): Address => ({
  format: host,
  file,
  key: id.slice(file.length + 1),
});

function unitProblems({ units }: LockDocument): DocumentProblem[] {
  const hint = "Restore the lock from git.";
  return Object.entries(units).flatMap(([id, unit]): DocumentProblem[] => {
    const path = ["units", id, "file"];
    const flaw = pathFlaw(unit.file);
    if (flaw) return [{ code: "path-unsafe", message: `The path of this unit ${flaw}.`, hint, path }];
    const suffix =
      unit.host === "file" ? /^$/ : unit.host === "markdown" ? /^#[A-Za-z0-9][\w.-]*$/ : /^#[\w.-]+(?:\/[\w.-]+)*$/;
    if (id.startsWith(unit.file) && suffix.test(id.slice(unit.file.length))) return [];
    return [{ code: "lock-inconsistent", message: "This unit's id does not fit its file.", hint, path }];
  });
}

export const LOCK_FORMAT: DocumentFormat<LockDocument> = {
  ...STORED,
  validate,
  check: unitProblems,
  conflictHint: command("update", "--apply"),
};

/** A lock from a newer release is not damaged, and rebuilding it would throw away what that release recorded. */
export const isAboutNewerLock = ({ code, pointer }: Finding): boolean =>
  code === "schema-version-unsupported" || pointer === "/lockVersion";

/** Whatever is wrong inside a lock, editing it is not the way out. */
export async function readLock(tree: Tree, path: string): Promise<Lock | undefined> {
  const lock = await attempt(() => documentAt(LOCK_FORMAT, tree, path));
  if (!(lock instanceof Refusal)) return lock;
  const isDamage = (finding: Finding) =>
    finding.pointer !== undefined && finding.code !== "conflict-markers" && !isAboutNewerLock(finding);
  const hint = formatWays(["restore or rebuild it", command("doctor")]);
  throw new Refusal(lock.findings.map((finding) => (isDamage(finding) ? { ...finding, hint } : finding)));
}

export const findInstalled = (lock: Lock | undefined, scope: string, id: string): FragmentRecord | undefined =>
  getOwn(getOwn(lock?.value.scopes, scope), id);

export interface InstalledFragment {
  readonly scope: string;
  readonly id: string;
  readonly record: FragmentRecord;
}

export function listInstalled(lock: Lock | undefined): InstalledFragment[] {
  return Object.entries(lock?.value.scopes ?? {}).flatMap(([scope, fragments]) =>
    Object.entries(fragments).map(([id, locked]) => ({ scope, id, record: locked })),
  );
}

/** The reverse of `installedIn`. */
export const groupByScope = (installed: readonly InstalledFragment[]): InstalledScopes =>
  Object.fromEntries(
    Array.from(
      groupBy(installed, ({ scope }) => scope),
      ([scope, fragments]) => [scope, Object.fromEntries(fragments.map(({ id, record: locked }) => [id, locked]))],
    ),
  );

/** Identifies one fragment in one scope. */
export const requestKey = ({ scope, id }: { scope: string; id: string }): string => `${id} ${scope}`;

/** A lock is compared by value, so one that a formatter has been through is left alone. */
export function toLockChanges(path: string, current: Lock | undefined, next: LockDocument | undefined): FileChange[] {
  if (!current?.madeBy && sameValue(current?.value, next)) return [];
  return [{ path, bytes: next && Buffer.from(styledLike(current?.text ?? "", canonicalJson(next))) }];
}
