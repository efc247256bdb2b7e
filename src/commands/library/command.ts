import { findRoot, type Project } from "../../engine/project.js";
import { transact } from "../../engine/write/write.js";
import { command, shortId } from "../../findings/wording.js";
import { getOwn } from "../../io/documents/values.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import { describeWrite, type Report } from "../../terminal/report.js";
import { examples, type Definition, type GlobalOptions } from "../define.js";
import { requireVersion2 } from "../migrate/prompt.js";
import { openProject } from "../open-project.js";
import { checkFragments, newFragment, type LibraryCheckFlags } from "./authoring.js";
import {
  describeLibraries,
  planLibraryAdd,
  planLibraryRemove,
  planLibraryUpdate,
  toLibraryEntry,
  type Repinning,
} from "./pins.js";

interface LibraryFlags extends GlobalOptions {
  readonly ref?: string;
  readonly path?: string;
}

export const defineLibrary: Definition = (program, define) => {
  const library = program.command("library").description("use and write shared libraries of fragments");
  define<LibraryFlags>(
    library
      .command("add")
      .description("list a library in the Agentfile, and pin its commit")
      .argument("<name>", "what to call it")
      .argument("<url>", "a git repository, or a folder")
      .option("--ref <ref>", "the branch, tag or commit to follow (default: the repository's HEAD)")
      .option("--path <path>", "the library's folder in the repository")
      .addHelpText("after", examples("library add org git@example.com:org/agent-rules.git --ref stable")),
    ([name = "", url = ""], flags) => addLibrary(name, url, flags),
  );
  define(
    library
      .command("update")
      .description("move pins to the latest commits; `update` then renders them")
      .argument("[name...]", "these libraries alone"),
    updateLibraries,
  );
  define(library.command("list").description("show the libraries and their pins"), (_args, flags) =>
    listLibraries(flags),
  );
  define(
    library.command("remove").description("take a library out; its fragments stay").argument("<name>", "its name"),
    ([name = ""], flags) => removeLibrary(name, flags),
  );
  define(library.command("new").description("start a fragment").argument("<id>", "its id"), ([id = ""], flags) =>
    newFragment(id, flags),
  );
  define<LibraryCheckFlags>(
    library
      .command("check")
      .description("validate and render every fragment, and find changes without a new version")
      .argument("[dir]", "the library (default: this folder, or the project's own fragments)")
      .option("--base <rev>", "compare versions with this commit alone")
      .addHelpText("after", examples("library check --base origin/main")),
    ([folder], flags) => checkFragments(folder, flags),
  );
};

/** `next` is what to run once a pin has moved. */
function writePins(name: string, flags: GlobalOptions, plan: (project: Project) => Promise<Repinning>, next?: string) {
  return transact(findRoot(flags), `library ${name}`, async (write): Promise<Report> => {
    const project = await openProject(flags);
    const { agentfile, before, after, changes, findings } = await plan(project);
    const backup = await write(project.tree, changes);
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

function addLibrary(name: string, address: string, flags: LibraryFlags): Promise<Report> {
  const entry = toLibraryEntry(findRoot(flags), name, address, flags);
  const plan = async (project: Project) =>
    planLibraryAdd(project, await requireVersion2(project.agentfile, "A library", flags), entry);
  return writePins(`add ${name}`, flags, plan, command("list"));
}

const updateLibraries = (names: readonly string[], flags: GlobalOptions): Promise<Report> =>
  writePins("update", flags, (project) => planLibraryUpdate(project, names), command("update", "--apply"));

const removeLibrary = (name: string, flags: GlobalOptions): Promise<Report> =>
  writePins(`remove ${name}`, flags, (project) => planLibraryRemove(project, name));

async function listLibraries(flags: GlobalOptions): Promise<Report> {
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
