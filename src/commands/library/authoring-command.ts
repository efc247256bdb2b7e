import { openProject } from "../../engine/project.js";
import { putFile } from "../../engine/write/disk.js";
import { isError } from "../../findings/finding.js";
import { writeOutside } from "../../findings/refusal.js";
import { command, pluralise } from "../../findings/wording.js";
import { describeWrite } from "../../terminal/changes.js";
import { toPrintable } from "../../terminal/printable.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery } from "../update/output.js";
import { writeProject } from "../update/prepare.js";
import { authoredLibrary, scaffold } from "./authoring.js";
import { checkLibrary } from "./check-library.js";

export interface LibraryCheckFlags extends GlobalOptions {
  readonly base?: string;
}

export async function newFragment(id: string, flags: GlobalOptions): Promise<Report> {
  const { library, root } = await authoredLibrary(flags);
  const changes = await scaffold(library, id);
  const files = changes.map(({ path }) => library.tree.name(path));
  if (library.kind === "project") {
    return afterRecovery(root, async () => {
      const backup = await writeProject(await openProject(flags), `library new ${id}`, changes);
      const closing = [...describeWrite(changes, backup ?? ""), `Edit them, then run: ${command("add", id)}`];
      return { findings: [], json: { files, backup }, closing };
    });
  }
  writeOutside(() => changes.forEach((change) => putFile(root, change)));
  const closing = [
    ...files.map((file) => `Wrote ${file}.`),
    `Edit them, then run: ${command("library", "check", ...(flags.library?.slice(0, 1) ?? []))}`,
  ];
  return { findings: [], json: { files }, closing: closing.map(toPrintable) };
}

export async function checkFragments(folder: string | undefined, flags: LibraryCheckFlags): Promise<Report> {
  const { ids, findings } = await checkLibrary((await authoredLibrary(flags, folder)).library, flags.base);
  const errors = findings.filter(isError).length;
  const closing = [
    `${pluralise(ids.length, "fragment")} checked, with ${errors === 0 ? "no errors" : pluralise(errors, "error")}.`,
  ];
  return { findings, json: { fragments: ids }, closing };
}
