import { posix } from "node:path";
import { attempt, Refusal } from "../../findings/finding.js";
import { readJsonValue } from "../../io/documents/json.js";
import { getOwn, isRecord } from "../../io/documents/values.js";
import { DOCUMENT_BYTES, isWithin, listFoldersDownTo, resolvePath, type Tree } from "../../io/tree/tree.js";
import { listCandidatePaths, listStartFolders, type PathReference } from "./references.js";

/** A file or folder of the project, or a script in the package.json at `path`. */
export interface Thing {
  readonly path: string;
  readonly script?: string;
}

export const identifyThing = ({ path, script }: Thing): string =>
  script === undefined ? path : `${path}#scripts/${script}`;

export function listNamedThings({ kind, name }: PathReference, file: string): Thing[] {
  if (kind === "path") return listCandidatePaths(name, file).map((path) => ({ path }));
  const folders = new Set(listStartFolders(file).flatMap((base) => listFoldersDownTo(base).toReversed()));
  return Array.from(folders, (folder) => ({ path: posix.join(folder, "package.json"), script: name }));
}

/** Undefined where the file cannot be read, which says nothing about its scripts. */
async function readScripts(tree: Tree, path: string): Promise<Record<string, unknown> | undefined> {
  const bytes = await attempt(() => tree.read(path, DOCUMENT_BYTES));
  const manifest = bytes instanceof Refusal ? undefined : readJsonValue(String(bytes ?? "{}"));
  if (!isRecord(manifest)) return undefined;
  return isRecord(manifest.scripts) ? manifest.scripts : {};
}

/** A thing counts as there when the tree cannot tell, as inside a submodule. */
export async function thingExists(tree: Tree, { path, script }: Thing): Promise<boolean> {
  if (script !== undefined) {
    const scripts = await readScripts(tree, path);
    return !scripts || Object.hasOwn(scripts, script);
  }
  const entry = await attempt(async () => (await tree.entry(path)) ?? tree.entry(await resolvePath(tree, path)));
  return entry !== undefined;
}

/** The script that took the place of one that is gone: a new name for the same command. */
export async function findRenamedScript(
  before: Tree,
  after: Tree,
  { path, script = "" }: Thing,
): Promise<Thing | undefined> {
  const old = (await readScripts(before, path)) ?? {};
  const fresh = (await readScripts(after, path)) ?? {};
  const newNames = Object.keys(fresh).filter(
    (name) => !Object.hasOwn(old, name) && fresh[name] === getOwn(old, script),
  );
  return newNames.length === 1 ? { path, script: newNames[0] } : undefined;
}

/** A file's new path, or a folder's where most of its files moved to one place together. */
export function findRenamedPath(path: string, departures: ReadonlyMap<string, string | undefined>): string | undefined {
  const inside = [...departures].filter(([old]) => isWithin(path, old));
  const votes = new Map<string, number>();
  for (const [old, fresh] of inside) {
    const rest = old.slice(path.length);
    const target = fresh?.endsWith(rest) ? fresh.slice(0, fresh.length - rest.length) : undefined;
    if (target) votes.set(target, (votes.get(target) ?? 0) + 1);
  }
  return [...votes].find(([, count]) => count * 2 > inside.length)?.[0];
}

/** Build output and local settings are named in instructions, and rightly absent. A name does not say if it is a folder. */
export const isLeftOutOfGit = async (
  { path, script }: Thing,
  isIgnored: (path: string) => Promise<boolean>,
): Promise<boolean> => script === undefined && ((await isIgnored(path)) || isIgnored(`${path}/`));
