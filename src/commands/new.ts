import { findContractRoot } from "../contracts/layout.js";
import { buildStarter } from "../contracts/starters.js";
import { pathInProject, resolveStartFolder } from "../engine/project.js";
import { transact } from "../engine/write/write.js";
import { command } from "../findings/wording.js";
import { workTree } from "../io/tree/work-tree.js";
import { describeWrite, type Report } from "../terminal/report.js";
import { examples, type Definition, type GlobalOptions } from "./define.js";

interface NewFlags extends GlobalOptions {
  readonly dir?: string;
  readonly feature?: string;
}

export const defineNew: Definition = (program, define) =>
  define<NewFlags>(
    program
      .command("new")
      .description("start a planning document, a skill or a DeepSchema")
      .argument("<type>", "feature-brief, context-pack, change-request, technical-debt, skill or deepschema")
      .argument("[name]", "its id")
      .option("--dir <dir>", "write it in this folder")
      .option("--feature <id>", "the feature of a change request or a debt (default: the last brief, or a new one)")
      .addHelpText("after", examples("new feature-brief search", "new deepschema decisions")),
    newDocument,
  );

function newDocument([type = "", name]: string[], flags: NewFlags): Promise<Report> {
  const start = resolveStartFolder(flags);
  const root = findContractRoot(start);
  return transact(root, `new ${type}`, async (write) => {
    const tree = workTree(root);
    const folder = flags.dir === undefined ? undefined : pathInProject(root, start, flags.dir);
    const changes = await buildStarter(tree, type, name, { folder, feature: flags.feature });
    const backup = await write(tree, changes);
    const closing = [...describeWrite(changes, backup ?? ""), `Fill it in, then run: ${command("validate")}`];
    return { findings: [], json: { files: changes.map(({ path }) => path), backup }, closing };
  });
}
