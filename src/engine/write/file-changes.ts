import { posix } from "node:path";
import { groupBy } from "../../io/documents/lists.js";
import { isBlank, toPlainText } from "../../io/documents/text.js";
import { asSet, orAbsent } from "../../io/documents/values.js";
import type { LockDocument, UnitRecord } from "../../io/generated/lock.js";
import { DATA_DIR, LOCK, PERSONAL_LOCK } from "../../io/tree/layout.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import { overlay, withExecutableBit, type FileChange } from "../../io/tree/overlay.js";
import { resolvePath } from "../../io/tree/paths.js";
import type { Content, FileFormat, UnitEdit } from "../../units/format.js";
import { FILE_FORMATS } from "../../units/formats.js";
import { parseManagedFile, spliceUnits } from "../../units/managed-file.js";
import type { Pins } from "../check/pins.js";
import { RENDERER_VERSION } from "../render/requests.js";
import { toLockChanges, type InstalledScopes } from "../state/lock.js";
import { basePath } from "../state/read-locks.js";
import type { ProjectState, Unit } from "../state/read-state.js";
import { withoutHooksRunning } from "../takeover/leftovers.js";

/** One unit's next state. */
export interface UnitUpdate {
  readonly unit: Unit;
  /** What to do in its host. */
  readonly edit?: UnitEdit;
  readonly base: Content | undefined;
  /** Undefined takes the unit out of the lock. */
  readonly record: UnitRecord | undefined;
}

export interface Arrangement {
  /** The lock's next `scopes`. */
  readonly scopes?: InstalledScopes;
  /** The lock's next `libraries`. */
  readonly pins?: Pins;
  /** Unit ids in the order in which new ones are placed. By default, the order of the bases. */
  readonly order?: readonly string[];
  /** The hosts that git ignores. By default each unit stays in the lock that it is in. */
  readonly personalHosts?: ReadonlySet<string>;
}

export const OWN_GITIGNORE = "/backups/\n/state/\n!/base/\n!/base/**\n!/manifest.lock.json\n";

const GIT_FILES = new Map([
  [".gitignore", OWN_GITIGNORE],
  [".gitattributes", "/base/** linguist-generated\n/hooks/** text=auto eol=lf\n"],
]);

/** The bytes of a host that now holds `text`. A binary unit's text only describes them. */
function bytesOf(text: string | undefined, edits: ReadonlyMap<string, UnitEdit>): Buffer | undefined {
  const whole = edits.get("");
  return text === undefined ? undefined : (whole?.kind === "write" && whole.content.bytes) || Buffer.from(text);
}

/** A file is made executable when it is created or restored, and when the library changes its mind. */
async function modeFor(
  { tree }: ProjectState,
  { unit, record, edit }: UnitUpdate,
): Promise<Pick<FileChange, "mode" | "setsMode">> {
  const entry = await tree.entry(unit.address.file);
  if (entry?.kind !== "file") return edit && record?.executable ? { mode: 0o777 } : {};
  if (!record || record.executable === unit.record?.executable) return {};
  return withExecutableBit(entry.mode, record.executable === true);
}

/** Takes away the empty tables that anamnesis once added, and keeps `created` in step with those that it has added now. */
function withoutOwnScaffolding(
  host: FileFormat,
  file: string,
  { before = "", edited }: { before: string | undefined; edited: string },
  created: Set<string>,
): string {
  if (!host.scaffolding || !host.withoutScaffolding) return edited;
  const present = new Set(host.scaffolding(before));
  for (const name of host.scaffolding(edited)) if (!present.has(name)) created.add(`${file}#${name}`);
  const text = host.withoutScaffolding(edited, (name) => created.has(`${file}#${name}`));
  const left = new Set(host.scaffolding(text).map((name) => `${file}#${name}`));
  for (const name of created) if (name.startsWith(`${file}#`) && !left.has(name)) created.delete(name);
  return text;
}

/** Turns units' next states into the changes to hosts, bases and locks. A file that would stay the same is left out. */
export async function toFileChanges(
  survey: ProjectState,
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
  const created = new Set([survey.lock, survey.personalLock].flatMap((lock) => Object.keys(lock?.value.created ?? {})));
  const changes: FileChange[] = [];

  for (const [file, group] of groupBy(all, ({ unit }) => unit.address.file)) {
    const edits = new Map(group.flatMap(({ unit, edit }) => (edit ? [[unit.address.key, edit] as const] : [])));
    const kind = group[0].unit.address.format;
    const mode = kind === "file" ? await modeFor(survey, group[0]) : {};
    if (edits.size === 0 && !mode.setsMode) continue;
    const host = survey.files.get(file) ?? parseManagedFile(kind, file, undefined);
    const before = host.text;
    if (before === undefined) created.add(file);
    const edited = await spliceUnits(host, file, edits, orderIn(file));
    const text =
      edited === undefined ? undefined : withoutOwnScaffolding(FILE_FORMATS[kind], file, { before, edited }, created);
    const isLeftEmpty =
      created.has(file) && isBlank(toPlainText(text ?? "")) && !group.some(({ edit }) => edit?.kind === "write");
    const bytes = edits.size === 0 ? await survey.tree.read(file, MANAGED_FILE_BYTES) : bytesOf(text, edits);
    if (text !== before || mode.setsMode) changes.push({ path: file, bytes: isLeftEmpty ? undefined : bytes, ...mode });
  }

  const goneScripts = all.flatMap(({ unit, edit }) =>
    unit.record?.inherited && unit.address.format === "file" && edit?.kind === "remove" ? [unit.address.file] : [],
  );
  changes.push(...(await withoutHooksRunning(overlay(survey.tree, changes), goneScripts)));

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
        : await spliceUnits(
            stored ?? parseManagedFile(sample.address.format, path, undefined),
            path,
            edits,
            orderIn(sample.address.file),
          );
    if (text !== stored?.text || !stored) changes.push({ path, bytes: bytesOf(text, edits) });
  }

  function lockOf(members: readonly UnitUpdate[], scopes: InstalledScopes, pins: Pins = {}): LockDocument {
    const units = members.flatMap(({ unit, record }) =>
      record ? [[unit.id, { ...record, file: unit.address.file }] as const] : [],
    );
    const files = new Set(members.map(({ unit }) => unit.address.file));
    return {
      schemaVersion: "1",
      lockVersion: "1",
      rendererVersion: Math.max(RENDERER_VERSION, survey.lock?.value.rendererVersion ?? 0),
      libraries: orAbsent(Object.entries(pins)),
      scopes,
      units: Object.fromEntries(units),
      created: asSet([...created].filter((name) => files.has(name) || files.has(name.slice(0, name.lastIndexOf("#"))))),
    };
  }
  const personal = owned.filter(isPersonal);
  const shared = owned.filter((update) => !isPersonal(update));
  const { scopes = survey.lock?.value.scopes ?? {}, pins = survey.lock?.value.libraries } = arrangement;
  changes.push(
    ...toLockChanges(LOCK, survey.lock, lockOf(shared, scopes, pins)),
    ...toLockChanges(PERSONAL_LOCK, survey.personalLock, personal.length > 0 ? lockOf(personal, {}) : undefined),
  );

  for (const [name, text] of GIT_FILES) {
    const path = await resolvePath(survey.tree, posix.join(DATA_DIR, name));
    if (!(await survey.tree.entry(path))) changes.push({ path, bytes: Buffer.from(text) });
  }
  const latest = new Map(changes.map((change) => [change.path, change])).values();
  return Promise.all(
    Array.from(latest, async (change) => ({ ...change, path: await resolvePath(survey.tree, change.path) })),
  );
}
