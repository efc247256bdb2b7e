import { groupBy } from "../../io/documents/lists.js";
import { documentAt, type Format, type ValidDocument } from "../../io/documents/pipeline.js";
import type { Problem } from "../../io/documents/schema-errors.js";
import { STORED } from "../../io/documents/stored.js";
import { styledLike } from "../../io/documents/text.js";
import { canonicalJson, own, sameValue } from "../../io/documents/values.js";
import type { Finding } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { command, ways } from "../../findings/wording.js";
import { validate, type LockDocument, type LockedFragment, type LockedUnit } from "../../io/generated/lock.js";
import type { Address } from "../../units/format.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { pathFlaw } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";

export interface Lock extends ValidDocument<LockDocument> {
  /**
   * `value` is not what the file holds. It is a merge of the two sides of a conflict there, or there is no file and it
   * stands for the original anamnesis's manifest.
   */
  readonly madeBy?: "healing" | "takeover";
}

/** In the place of a library's name, for a fragment that the original anamnesis installed. */
export const INHERITED = "inherited";

export type LockedScopes = LockDocument["scopes"];

export const addressOf = (id: string, { host, file }: LockedUnit): Address => ({
  host,
  file,
  key: id.slice(file.length + 1),
});

function unitProblems({ units }: LockDocument): Problem[] {
  const hint = "Restore the lock from git.";
  return Object.entries(units).flatMap(([id, unit]): Problem[] => {
    const [path, flaw] = [["units", id, "file"], pathFlaw(unit.file)];
    if (flaw) return [{ code: "path-unsafe", message: `The path of this unit ${flaw}.`, hint, path }];
    const suffix =
      unit.host === "file" ? /^$/ : unit.host === "markdown" ? /^#[A-Za-z0-9][\w.-]*$/ : /^#[\w.-]+(?:\/[\w.-]+)*$/;
    if (id.startsWith(unit.file) && suffix.test(id.slice(unit.file.length))) return [];
    return [{ code: "lock-inconsistent", message: "This unit's id does not fit its file.", hint, path }];
  });
}

export const LOCK_FORMAT: Format<LockDocument> = {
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
  const hint = ways(["restore or rebuild it", command("doctor")]);
  throw new Refusal(lock.findings.map((finding) => (isDamage(finding) ? { ...finding, hint } : finding)));
}

export const lockedFragment = (lock: Lock | undefined, scope: string, id: string): LockedFragment | undefined =>
  own(own(lock?.value.scopes, scope), id);

export interface Installed {
  readonly scope: string;
  readonly id: string;
  readonly locked: LockedFragment;
}

export function installedIn(lock: Lock | undefined): Installed[] {
  return Object.entries(lock?.value.scopes ?? {}).flatMap(([scope, fragments]) =>
    Object.entries(fragments).map(([id, locked]) => ({ scope, id, locked })),
  );
}

/** The reverse of `installedIn`. */
export const scopesOfInstalled = (installed: readonly Installed[]): LockedScopes =>
  Object.fromEntries(
    Array.from(
      groupBy(installed, ({ scope }) => scope),
      ([scope, fragments]) => [scope, Object.fromEntries(fragments.map(({ id, locked }) => [id, locked]))],
    ),
  );

/** Identifies one fragment in one scope. */
export const keyOfUse = ({ scope, id }: { scope: string; id: string }): string => `${id} ${scope}`;

/** A lock is compared by value, so one that a formatter has been through is left alone. */
export function lockChanges(path: string, current: Lock | undefined, next: LockDocument | undefined): FileChange[] {
  if (!current?.madeBy && sameValue(current?.value, next)) return [];
  return [{ path, bytes: next && Buffer.from(styledLike(current?.text ?? "", canonicalJson(next))) }];
}
