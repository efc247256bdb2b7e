import { findContractRoot } from "../contracts/layout.js";
import { starter } from "../contracts/starters.js";
import { pathInProject, resolveStartFolder } from "../engine/project.js";
import { writeChanges } from "../engine/write/write.js";
import { command } from "../findings/wording.js";
import { workTree } from "../io/tree/work-tree.js";
import { describeWrite } from "../terminal/changes.js";
import type { GlobalOptions, Report } from "../terminal/report.js";
import { afterRecovery } from "./update/output.js";

export interface NewFlags extends GlobalOptions {
  readonly dir?: string;
  readonly feature?: string;
}

export function newDocument(type: string, name: string | undefined, flags: NewFlags): Promise<Report> {
  const start = resolveStartFolder(flags);
  const root = findContractRoot(start);
  return afterRecovery(root, async () => {
    const tree = workTree(root);
    const folder = flags.dir === undefined ? undefined : pathInProject(root, start, flags.dir);
    const { changes, retention } = await starter(tree, type, name, { folder, feature: flags.feature });
    const backup = await writeChanges(tree, { command: `new ${type}`, changes, retention });
    const closing = [...describeWrite(changes, backup ?? ""), `Fill it in, then run: ${command("validate")}`];
    return { findings: [], json: { files: changes.map(({ path }) => path), backup }, closing };
  });
}
