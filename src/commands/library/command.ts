import { findRoot, openProject } from "../../engine/project.js";
import type { Project } from "../../engine/update.js";
import { command, shortId } from "../../findings/wording.js";
import { getOwn } from "../../io/documents/values.js";
import { describeWrite } from "../../terminal/changes.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { atVersion2 } from "../migrate/prompt.js";
import { afterRecovery } from "../update/output.js";
import { writeProject } from "../update/prepare.js";
import {
  describeLibraries,
  entryFor,
  planLibraryAdd,
  planLibraryRemove,
  planLibraryUpdate,
  type Repinning,
} from "./pins.js";

export interface LibraryFlags extends GlobalOptions {
  readonly ref?: string;
  readonly path?: string;
}

/** `next` is what to run once a pin has moved. */
function repinned(name: string, flags: GlobalOptions, plan: (project: Project) => Promise<Repinning>, next?: string) {
  return afterRecovery(findRoot(flags), async (): Promise<Report> => {
    const project = await openProject(flags);
    const { agentfile, before, after, changes, findings } = await plan(project);
    const backup = await writeProject(project, `library ${name}`, changes);
    const libraries = Object.entries(after).map(([library, { commit }]) => ({
      name: library,
      commit,
      previous: getOwn(before, library)?.commit,
    }));
    const moved = libraries.filter(({ commit, previous }) => commit !== previous);
    const { version } = agentfile.value;
    return {
      findings,
      json: { libraries, backup },
      body: [
        ...(version === project.agentfile.value.version ? [] : [`${agentfile.file} is now at version ${version}.`]),
        ...moved.map(({ name: library, commit, previous }) =>
          previous
            ? `${library} moved from ${shortId(previous)} to ${shortId(commit)}.`
            : `${library} is pinned to ${shortId(commit)}.`,
        ),
      ].map(toPrintable),
      closing:
        backup === undefined
          ? ["Nothing to change."]
          : [...describeWrite(changes, backup), ...(next ? [paint("dim", `  next     ${next}`)] : [])],
    };
  });
}

export function addLibrary(name: string, address: string, flags: LibraryFlags): Promise<Report> {
  const entry = entryFor(findRoot(flags), name, address, flags);
  const plan = async (project: Project) =>
    planLibraryAdd(project, await atVersion2(project.agentfile, "A library", flags), entry);
  return repinned(`add ${name}`, flags, plan, command("list"));
}

export const updateLibraries = (names: readonly string[], flags: GlobalOptions): Promise<Report> =>
  repinned("update", flags, (project) => planLibraryUpdate(project, names), command("update", "--apply"));

export const removeLibrary = (name: string, flags: GlobalOptions): Promise<Report> =>
  repinned(`remove ${name}`, flags, (project) => planLibraryRemove(project, name));

export async function listLibraries(flags: GlobalOptions): Promise<Report> {
  const libraries = await describeLibraries(await openProject(flags));
  const body = libraries.flatMap(({ name, git, dir, ref, path, commit, fragments }) => [
    `${paint("bold", name)}  ${toPrintable(git ?? dir ?? "")}`,
    ...Object.entries({ ref, path, commit: git && (commit ?? "not pinned yet"), provides: fragments.join(", ") })
      .filter(([, value]) => value)
      .map(([label, value = ""]) => `  ${paint("dim", label.padEnd(8))} ${toPrintable(value)}`),
  ]);
  const closing =
    libraries.length > 0 ? [] : ["The Agentfile has no libraries. To add one: anamnesis library add NAME URL"];
  return { findings: [], json: { libraries }, body, closing };
}
