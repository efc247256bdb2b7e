import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { Project } from "../../engine/project.js";
import { openLibraries } from "../../engine/render/open-libraries.js";
import { listInstalled, readLocks, reportLockMissing, type Pins } from "../../engine/state/lock.js";
import { readState } from "../../engine/state/read-state.js";
import { prepareAgentfile, prepareChanges } from "../../engine/write/prepare-changes.js";
import { error, Refusal, refuse, refuseErrors, warning, type Finding } from "../../findings/finding.js";
import { command, didYouMean, formatWays, joinWords } from "../../findings/wording.js";
import { requireId } from "../../io/documents/names.js";
import { getOwn } from "../../io/documents/values.js";
import type { LibraryEntry } from "../../io/generated/agentfile.js";
import type { LockDocument } from "../../io/generated/lock.js";
import { findLocalFolder } from "../../io/git/remote.js";
import { BASES } from "../../io/tree/layout.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { normalisePath } from "../../io/tree/tree.js";
import { editAgentfile } from "../../sources/agentfile/file.js";
import { findLibraryProblems, isGitEntry, type Agentfile } from "../../sources/agentfile/format.js";

/** A change to the Agentfile's libraries or to their pins. It renders nothing. */
export interface Repinning {
  readonly agentfile: Agentfile;
  readonly before: Pins;
  readonly after: Pins;
  readonly changes: readonly FileChange[];
  readonly findings: readonly Finding[];
}

const listInstalledFrom = (lock: LockDocument | undefined, library: string) => [
  ...new Set(listInstalled(lock).flatMap(({ id, record }) => (record.library === library ? [id] : []))),
];

function requireIndex({ file, value: { libraries = [] } }: Agentfile, name: string): number {
  const names = libraries.map((entry) => entry.name);
  if (names.includes(name)) return names.indexOf(name);
  return refuse("library-unknown", "The Agentfile has no library of that name.", {
    file,
    hint: didYouMean(name, names) ?? command("library", "list"),
  });
}

/** Gives the libraries in `moved` their latest commits, and confirms that each is a library there. */
async function repin(project: Project, agentfile: Agentfile, moved: readonly string[]): Promise<Repinning> {
  const { tree } = project;
  const state = await readState(tree, await readLocks(tree));
  refuseErrors(state.broken);
  if (!state.lock && (await tree.list(BASES)).length > 0) throw new Refusal([reportLockMissing()]);

  const before = state.lock?.value.libraries ?? {};
  const staying = Object.fromEntries(Object.entries(before).filter(([name]) => !moved.includes(name)));
  const { libraries, pins: after, findings } = await openLibraries({ ...project, agentfile }, staying);
  for (const library of libraries) if (moved.includes(library.name)) await library.tree.entry("");

  const names = new Set(agentfile.value.libraries?.map(({ name }) => name));
  const gone = project.agentfile.value.libraries?.filter(({ name }) => !names.has(name)) ?? [];
  const stranded = gone.flatMap(({ name }) => {
    const ids = listInstalledFrom(state.lock?.value, name);
    const message = `What came from ${name} stays as it is, and gets no updates: ${joinWords(ids)}.`;
    const hint = formatWays(["to drop it", command("remove", ...ids)]);
    return ids.length > 0 ? [warning("library-missing", message, { hint })] : [];
  });
  const changes = [
    ...(await prepareAgentfile(tree, agentfile)),
    ...(await prepareChanges(tree, state, [], { pins: after })),
  ];
  return { agentfile, before, after, changes, findings: [...findings, ...stranded] };
}

/** The entry for what was typed. A folder is taken from the working directory, and is a `dir` unless it is a repository. */
export function toLibraryEntry(
  root: string,
  name: string,
  address: string,
  more: Pick<LibraryEntry, "ref" | "path">,
): LibraryEntry {
  const entry = {
    name,
    git: address,
    ...(more.ref !== undefined && { ref: more.ref }),
    ...(more.path !== undefined && { path: more.path }),
  };
  requireId(name, "A library's name", "anamnesis library add org URL");
  refuseErrors(findLibraryProblems(entry, []).map(({ code, message, hint }) => error(code, message, { hint })));
  if (address.startsWith("file:") || findLocalFolder(address, root) === undefined) return entry;

  if (!existsSync(address))
    refuse("library-invalid", "There is no such folder.", { file: address, hint: "Give a folder, or a whole URL." });
  const fromRoot = isAbsolute(address) ? address : normalisePath(relative(root, resolve(address)));
  const isRepository = [".git", "objects"].some((sign) => existsSync(join(address, sign)));
  return isRepository || more.ref !== undefined
    ? { ...entry, git: /^(?:\.\.?\/|\/|\w:)/.test(fromRoot) ? fromRoot : `./${fromRoot}` }
    : { name, dir: normalisePath(join(fromRoot, more.path ?? "")) };
}

/** `agentfile` is the project's at version 2. */
export function planLibraryAdd(project: Project, agentfile: Agentfile, entry: LibraryEntry): Promise<Repinning> {
  const index = agentfile.value.libraries?.findIndex(({ name }) => name === entry.name) ?? -1;
  if (index >= 0)
    refuse("library-duplicate", `The Agentfile already has a library ${entry.name}.`, {
      ...agentfile.locate(["libraries", index]),
      hint: formatWays(["to change it, edit it there and run", command("library", "update", entry.name)]),
    });
  return repin(project, editAgentfile(agentfile, { kind: "append", path: ["libraries"], value: entry }), [entry.name]);
}

export function planLibraryUpdate(project: Project, names: readonly string[]): Promise<Repinning> {
  const { agentfile } = project;
  for (const name of names) requireIndex(agentfile, name);
  return repin(
    project,
    agentfile,
    names.length > 0 ? names : (agentfile.value.libraries ?? []).map(({ name }) => name),
  );
}

export function planLibraryRemove(project: Project, name: string): Promise<Repinning> {
  const { agentfile } = project;
  const index = requireIndex(agentfile, name);
  const path = agentfile.value.libraries?.length === 1 ? ["libraries"] : ["libraries", index];
  return repin(project, editAgentfile(agentfile, { kind: "remove", path }), []);
}

/** Each library of the Agentfile, with its pin and the fragments that are installed from it. It needs no network. */
export async function describeLibraries({ tree, agentfile }: Project) {
  const { lock } = await readLocks(tree);
  return (agentfile.value.libraries ?? []).map((entry) => ({
    ...entry,
    commit: isGitEntry(entry) ? getOwn(lock?.value.libraries, entry.name)?.commit : undefined,
    fragments: listInstalledFrom(lock?.value, entry.name),
  }));
}
