import { findRoot, openProject } from "../../engine/project.js";
import { openCatalogue } from "../../engine/render/open-libraries.js";
import type { Project } from "../../engine/update.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { namedValues } from "../../io/documents/names.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";
import { afterRecovery, applied } from "../update/output.js";
import { flagChoices, settleUpdate } from "../update/prepare.js";
import { planEdit, refuseUnlisted, withAdded, withDeclined, withRemoved } from "./edit-fragments.js";

export interface FragmentFlags extends GlobalOptions {
  readonly param?: readonly string[];
  readonly scope?: string;
  readonly reason?: string;
  readonly allowExecAdapters?: boolean;
}

/** Edits the Agentfile and applies that change alone. */
function editAndApply(
  name: string,
  ids: readonly string[],
  flags: FragmentFlags,
  edit: (project: Project) => Promise<Agentfile>,
): Promise<Report> {
  return afterRecovery(findRoot(flags), async () => {
    const project = await openProject(flags);
    const plan = await planEdit(project, await edit(project), ids);
    return applied(await settleUpdate(plan, flagChoices(plan, flags)), [name, ...ids].join(" "));
  });
}

export function add(ids: string[], flags: FragmentFlags): Promise<Report> {
  const addition = {
    ids,
    params: namedValues(flags.param ?? [], "--param", "schema_path=db/schema.prisma"),
    scope: flags.scope,
  };
  return editAndApply("add", ids, flags, async (project) => withAdded(project, await openCatalogue(project), addition));
}

export function remove(ids: string[], flags: FragmentFlags): Promise<Report> {
  return editAndApply("remove", ids, flags, async (project) => {
    await refuseUnlisted(project, ids, flags.scope);
    return ids.reduce((agentfile, id) => withRemoved(agentfile, id, flags.scope), project.agentfile);
  });
}

export function decline(id: string, flags: FragmentFlags): Promise<Report> {
  return editAndApply("decline", [id], flags, async (project) => {
    if ((await attempt(() => refuseUnlisted(project, [id]))) instanceof Refusal)
      await (await openCatalogue(project)).get(id);
    return withDeclined(project.agentfile, id, flags.reason);
  });
}
