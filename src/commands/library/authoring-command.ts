import { putFile } from "../../engine/write/disk.js";
import { transact } from "../../engine/write/write.js";
import { isError } from "../../findings/finding.js";
import { writeOutside } from "../../findings/refusal.js";
import { command, pluralise } from "../../findings/wording.js";
import { workTree } from "../../io/tree/work-tree.js";
import { describeWrite } from "../../terminal/changes.js";
import { toPrintable } from "../../terminal/printable.js";
import type { Report } from "../../terminal/report.js";
import type { GlobalOptions } from "../define.js";
import { openAuthoredLibrary, scaffold } from "./authoring.js";
import { checkLibrary } from "./check-library.js";

export interface LibraryCheckFlags extends GlobalOptions {
  readonly base?: string;
}

export async function newFragment(id: string, flags: GlobalOptions): Promise<Report> {
  const { library, root } = await openAuthoredLibrary(flags);
  const changes = await scaffold(library, id);
  const files = changes.map(({ path }) => library.tree.name(path));
  if (library.kind === "project") {
    return transact(root, `library new ${id}`, async (write) => {
      const backup = await write(workTree(root), changes);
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
  const { library } = await openAuthoredLibrary(flags, folder);
  const { ids, findings } = await checkLibrary({ ...library, isAuthored: true }, flags.base);
  const errors = findings.filter(isError).length;
  const closing = [
    `${pluralise(ids.length, "fragment")} checked, with ${errors === 0 ? "no errors" : pluralise(errors, "error")}.`,
  ];
  return { findings, json: { fragments: ids }, closing };
}
