import { posix } from "node:path";
import { isBlank, plain } from "../documents/text.js";
import { groupBy } from "../documents/values.js";
import { refuse } from "../findings/refusal.js";
import type { LockDocument, LockedUnit } from "../generated/lock.js";
import type { Content, HostKind, UnitEdit } from "../hosts/host.js";
import { HOSTS } from "../hosts/hosts.js";
import { RENDERER_VERSION } from "../render/uses.js";
import { HOME, LOCK, PERSONAL_LOCK } from "../tree/layout.js";
import type { FileChange } from "../tree/overlay.js";
import { resolvePath } from "../tree/paths.js";
import { lockChanges, type LockedScopes } from "./lock.js";
import { basePath } from "./records.js";
import type { Survey, Unit } from "./survey.js";

/** One unit's next state. */
export interface UnitUpdate {
  readonly unit: Unit;
  /** What to do in its host. */
  readonly edit?: UnitEdit;
  readonly base: Content | undefined;
  /** Undefined takes the unit out of the lock. */
  readonly record: LockedUnit | undefined;
}

export interface Arrangement {
  /** The lock's next `scopes`. */
  readonly scopes?: LockedScopes;
  /** Unit ids in the order in which new ones are placed. By default, the order of the bases. */
  readonly order?: readonly string[];
  /** The hosts that git ignores. By default each unit stays in the lock that it is in. */
  readonly personalHosts?: ReadonlySet<string>;
}

export const OWN_GITIGNORE = "/backups/\n/state/\n!/base/\n!/base/**\n!/manifest.lock.json\n";

const GIT_FILES = new Map([
  [".gitignore", OWN_GITIGNORE],
  [".gitattributes", "/base/** linguist-generated\n"],
]);

const toBytes = (text: string | undefined) => (text === undefined ? undefined : Buffer.from(text));

/** Splices, then reads the result back: nothing is written that the next run would understand differently. */
function spliced(
  kind: HostKind,
  file: string,
  text: string | undefined,
  edits: Map<string, UnitEdit>,
  order: readonly string[],
) {
  const result = HOSTS[kind].splice(text, edits, order);
  const units = result === undefined ? undefined : HOSTS[kind].read(result, file);
  for (const [key, edit] of edits) {
    if (edit.kind !== "write" || units?.get(key)?.text === edit.content.text) continue;
    refuse("body-invalid", "A unit would not read back as it was written, so nothing was changed.", {
      file,
      hint: "Look for an unclosed code fence in this file.",
    });
  }
  return result;
}

/** Turns units' next states into the changes to hosts, bases and locks. A file that would stay the same is left out. */
export async function fileChanges(
  survey: Survey,
  updates: readonly UnitUpdate[],
  arrangement: Arrangement = {},
): Promise<FileChange[]> {
  const updated = new Map(updates.map((update) => [update.unit.id, update]));
  const all = [...survey.units.values()].map(
    (unit): UnitUpdate => updated.get(unit.id) ?? { unit, base: unit.base, record: unit.record },
  );
  const owned = all.filter(({ record }) => record);
  const isPersonal = ({ unit }: UnitUpdate) => arrangement.personalHosts?.has(unit.address.file) ?? unit.personal;
  const orders = groupBy(
    arrangement.order?.flatMap((id) => survey.units.get(id)?.address ?? []) ?? [],
    ({ file }) => file,
  );
  const orderIn = (file: string) =>
    orders.get(file)?.map(({ key }) => key) ?? [...(survey.bases.get(basePath(file, false))?.units.keys() ?? [])];
  const created = new Set([survey.lock, survey.personalLock].flatMap((lock) => lock?.value.created ?? []));
  const changes: FileChange[] = [];

  for (const [file, group] of groupBy(all, ({ unit }) => unit.address.file)) {
    const edits = new Map(group.flatMap(({ unit, edit }) => (edit ? [[unit.address.key, edit] as const] : [])));
    if (edits.size === 0) continue;
    const before = survey.hosts.get(file)?.text;
    const text = spliced(group[0].unit.address.host, file, before, edits, orderIn(file));
    const isLeftEmpty =
      created.has(file) && isBlank(plain(text ?? "")) && !group.some(({ edit }) => edit?.kind === "write");
    if (before === undefined) created.add(file);
    if (text !== before) changes.push({ path: file, bytes: isLeftEmpty ? undefined : toBytes(text) });
  }

  const nextBases = groupBy(owned, (update) => basePath(update.unit.address.file, isPersonal(update)));
  const formerBases = groupBy(
    all.filter(({ unit }) => unit.record),
    ({ unit }) => basePath(unit.record?.file ?? "", unit.personal),
  );
  for (const [path, [{ unit: sample }]] of new Map([...formerBases, ...nextBases])) {
    const stored = survey.bases.get(path);
    const next = nextBases.get(path) ?? [];
    const edits = new Map<string, UnitEdit>(
      formerBases.get(path)?.map(({ unit }) => [unit.address.key, { kind: "remove" }]),
    );
    for (const { unit } of next) edits.delete(unit.address.key);
    for (const { unit, base } of next) {
      const current = stored?.units.get(unit.address.key);
      if (base && (base.text !== current?.text || base.label !== current.label))
        edits.set(unit.address.key, { kind: "write", content: base });
    }
    if (edits.size === 0) continue;
    const text =
      next.length === 0
        ? undefined
        : spliced(sample.address.host, path, stored?.text, edits, orderIn(sample.address.file));
    if (text !== stored?.text || !stored) changes.push({ path, bytes: toBytes(text) });
  }

  function lockOf(members: readonly UnitUpdate[], scopes: LockedScopes): LockDocument {
    const units = members.flatMap(({ unit, record }) =>
      record ? [[unit.id, { ...record, file: unit.address.file }] as const] : [],
    );
    return {
      schemaVersion: "1",
      lockVersion: "1",
      rendererVersion: Math.max(RENDERER_VERSION, survey.lock?.value.rendererVersion ?? 0),
      scopes,
      units: Object.fromEntries(units),
      created: [...new Set(members.map(({ unit }) => unit.address.file))].filter((file) => created.has(file)).sort(),
    };
  }
  const [personal, shared] = [owned.filter(isPersonal), owned.filter((update) => !isPersonal(update))];
  changes.push(
    ...lockChanges(LOCK, survey.lock, lockOf(shared, arrangement.scopes ?? survey.lock?.value.scopes ?? {})),
    ...lockChanges(PERSONAL_LOCK, survey.personalLock, personal.length > 0 ? lockOf(personal, {}) : undefined),
  );

  for (const [name, text] of GIT_FILES) {
    const path = await resolvePath(survey.tree, posix.join(HOME, name));
    if (!(await survey.tree.entry(path))) changes.push({ path, bytes: Buffer.from(text) });
  }
  return Promise.all(changes.map(async (change) => ({ ...change, path: await resolvePath(survey.tree, change.path) })));
}
