import { findRoot } from "../engine/project.js";
import { openReachableLibraries } from "../engine/render/open-libraries.js";
import { listFragments } from "../engine/render/requests.js";
import { Exit } from "../findings/finding.js";
import { withAbsentFiles } from "../io/git/sparse.js";
import { workTree } from "../io/tree/work-tree.js";
import { findAgentfiles, readAgentfile } from "../sources/agentfile/file.js";
import { createCatalogue } from "../sources/library/catalogue.js";
import { paint, toPrintable } from "../terminal/printable.js";
import type { Report } from "../terminal/report.js";
import type { Definition, GlobalOptions } from "./define.js";

export const defineList: Definition = (program, define) =>
  define(program.command("list").description("list the fragments that the libraries offer"), list);

async function list(_args: string[], flags: GlobalOptions): Promise<Report> {
  const tree = await withAbsentFiles(workTree(findRoot(flags)));
  const agentfile = (await findAgentfiles(tree)).length > 0 ? await readAgentfile(tree) : undefined;
  const listed = new Set(agentfile && listFragments(agentfile.value).map(({ id }) => id));
  const declined = new Set(agentfile?.value.declined?.map(({ id }) => id));
  const { library: libraryFolders = [], progress } = flags;
  const opened = await openReachableLibraries({ tree, agentfile, libraryFolders, progress });
  const offer = await createCatalogue(opened.libraries).all();

  const fragments = offer.fragments.map(({ id, version, library, manifest: { value } }) => ({
    id,
    version,
    library: library.name,
    state: listed.has(id) ? "listed" : declined.has(id) ? "declined" : "available",
    description: value.description?.trim() ?? "",
    params: Object.keys(value.params?.properties ?? {}),
  }));
  const width = Math.max(...fragments.map(({ id, version }) => `${id}@${version}`.length));
  const libraryWidth = Math.max(...fragments.map(({ library }) => library.length));
  const body = fragments.map(({ id, version, library, state, description, params }) =>
    [
      paint("bold", `${id}@${version}`.padEnd(width)),
      paint(state === "listed" ? "green" : "dim", state.padEnd(9)),
      paint("dim", library.padEnd(libraryWidth)),
      toPrintable(description.replace(/\s+/g, " ")) +
        (params.length > 0 ? paint("dim", ` (params: ${params.join(", ")})`) : ""),
    ].join("  "),
  );
  return { exitCode: Exit.fine, findings: [...opened.findings, ...offer.findings], json: { fragments }, body };
}
