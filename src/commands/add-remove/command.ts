import { findRoot, type Project } from "../../engine/project.js";
import { openCatalogue } from "../../engine/render/open-libraries.js";
import { resolveAndCheck } from "../../engine/update.js";
import { transact } from "../../engine/write/write.js";
import { attempt, Refusal } from "../../findings/finding.js";
import { parseNamedValues } from "../../io/documents/names.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import type { Report } from "../../terminal/report.js";
import { allowExec, examples, repeated, type Definition, type GlobalOptions } from "../define.js";
import { openProject } from "../open-project.js";
import { writeAndReport } from "../update/output.js";
import { toChoices } from "../update/prepare.js";
import { planEdit, refuseUnlisted, withAdded, withDeclined, withRemoved } from "./edit-fragments.js";
import { linkOption, withLinkedSkills } from "./link-option.js";

interface FragmentFlags extends GlobalOptions {
  readonly param?: readonly string[];
  readonly scope?: string;
  readonly reason?: string;
  readonly link?: boolean;
  readonly allowExecAdapters?: boolean;
}

export const defineAdd: Definition = (program, define) =>
  define<FragmentFlags>(
    program
      .command("add")
      .description("add fragments, and what they require")
      .argument("<id...>", "fragment ids")
      .option("--param <name=value>", "set a parameter, also of a fragment that is listed (repeatable)", repeated)
      .option("--scope <path>", "add them to this folder's scope")
      .addOption(linkOption())
      .addOption(allowExec())
      .addHelpText("after", examples("add prisma --param schema_path=db/schema.prisma", "add nextjs --scope apps/web")),
    add,
  );

export const defineRemove: Definition = (program, define) =>
  define<FragmentFlags>(
    program
      .command("remove")
      .description("remove fragments; text that you edited stays")
      .argument("<id...>", "fragment ids")
      .option("--scope <path>", "remove them from this scope alone")
      .addOption(allowExec()),
    remove,
  );

export const defineDecline: Definition = (program, define) =>
  define<FragmentFlags>(
    program
      .command("decline")
      .description("stop suggesting a fragment, and remove it if listed")
      .argument("<id>", "a fragment id")
      .option("--reason <text>", "recorded in the Agentfile")
      .addOption(allowExec()),
    decline,
  );

/** Edits the Agentfile and applies that change alone. */
function editAndApply(
  name: string,
  ids: readonly string[],
  flags: FragmentFlags,
  edit: (project: Project) => Promise<Agentfile>,
): Promise<Report> {
  return transact(findRoot(flags), [name, ...ids].join(" "), async (write) => {
    const project = await openProject(flags);
    const planned = await planEdit(project, await edit(project), ids);
    return writeAndReport(write, await resolveAndCheck(planned, toChoices(flags)));
  });
}

function add(ids: string[], flags: FragmentFlags): Promise<Report> {
  const params = parseNamedValues(flags.param ?? [], "--param", "schema_path=db/schema.prisma");
  const addition = { ids, params, scope: flags.scope };
  return editAndApply("add", ids, flags, async (project) => {
    const agentfile = flags.link ? await withLinkedSkills(project.agentfile, flags) : project.agentfile;
    return withAdded({ ...project, agentfile }, await openCatalogue(project), addition);
  });
}

function remove(ids: string[], flags: FragmentFlags): Promise<Report> {
  return editAndApply("remove", ids, flags, async (project) => {
    await refuseUnlisted(project, ids, flags.scope);
    return ids.reduce((agentfile, id) => withRemoved(agentfile, id, flags.scope), project.agentfile);
  });
}

function decline([id = ""]: string[], flags: FragmentFlags): Promise<Report> {
  return editAndApply("decline", [id], flags, async (project) => {
    if ((await attempt(() => refuseUnlisted(project, [id]))) instanceof Refusal)
      await (await openCatalogue(project)).get(id);
    return withDeclined(project.agentfile, id, flags.reason);
  });
}
