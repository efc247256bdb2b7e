import { posix, relative } from "node:path";
import { CLIENTS, HOOK_CLIENTS } from "../../clients/clients.js";
import { ENTRY_FILES } from "../../clients/places.js";
import type { ProjectState } from "../../engine/state/read-state.js";
import { attempt, Refusal, refuse, type Finding } from "../../findings/finding.js";
import { findFiles } from "../../io/git/project-files.js";
import { isWithin, normalisePath, resolveEntry, resolvePath } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { findClientPlace, gatherSkill, gatherText } from "./from-file.js";
import { gatherHooks, gatherScript, listRegistrations } from "./from-hooks.js";
import { gatherSection } from "./from-section.js";
import { gatherServers } from "./from-servers.js";
import { readSourceText, refusePromotion, type Gathering, type Part } from "./part.js";

/** A SOURCE as a path from the project's root, and what follows its `#`. */
export async function locateSource(tree: WorkTree, source: string): Promise<{ path: string; key?: string }> {
  const hash = source.indexOf("#");
  const readings: { file: string; key?: string }[] = [{ file: source }];
  if (hash > 0) readings.push({ file: source.slice(0, hash), key: source.slice(hash + 1) });
  for (const { file, key } of readings) {
    for (const path of [relative(tree.root, file), file].map(normalisePath)) {
      if (await resolveEntry(tree, path)) return { path, key };
    }
  }
  return refuse("promote-unfit", `There is no ${source} in this project.`, {
    hint: "Give a file, a folder, FILE#Heading or a unit's id.",
  });
}

interface Gathered {
  readonly parts: Part[];
  readonly findings?: Finding[];
}

const isManaged = ({ units }: ProjectState, id: string) => units.get(id)?.record?.base !== undefined;

/** All that a folder holds of the clients' things, but for what anamnesis wrote. What does not fit is left, with a warning. */
async function gatherFolder(path: string, gathering: Gathering): Promise<Gathered> {
  const { tree } = gathering.project;
  const below = await findFiles(tree, (file) => isWithin(path === "." ? "" : path, file));
  const places = below.flatMap((file) => {
    if (isManaged(gathering.state, file)) return [];
    const native = findClientPlace(file);
    if (native?.type === "skill")
      return /^[^/]+(?:\/SKILL\.md)?$/.test(native.rest) && !/^[^/]+\.\w+$/.test(native.rest) ? [file] : [];
    return (native && /\.(?:mdc?|toml)$/.test(file)) || ENTRY_FILES.includes(file) ? [file] : [];
  });
  // A client's servers belong to its set-up even where their file lies beside its folder.
  const owners = CLIENTS.filter(({ hooks }) => hooks && posix.dirname(hooks.file) === path);
  for (const { file } of owners.flatMap(({ servers = [] }) => servers)) if (await tree.entry(file)) places.push(file);

  const parts: Part[] = [];
  const findings: Finding[] = [];
  for (const place of new Set(places)) {
    const found = await attempt(() => gather({ path: place }, gathering));
    if (found instanceof Refusal && found.findings.some(({ code }) => code !== "promote-unfit")) throw found;
    findings.push(...(found.findings ?? []).map((finding): Finding => ({ ...finding, severity: "warning" })));
    if (!(found instanceof Refusal)) parts.push(...found.parts);
  }
  return { parts, findings };
}

/** What one SOURCE holds, with its type inferred from where it is. */
export async function gather({ path, key }: { path: string; key?: string }, gathering: Gathering): Promise<Gathered> {
  const { project, state, id, options } = gathering;
  const { tree } = project;
  const withHooks = key === undefined ? HOOK_CLIENTS.find(({ hooks }) => hooks.file === path) : undefined;
  const hooks = withHooks && (await gatherHooks(tree, withHooks));
  for (const client of CLIENTS) {
    const servers = client.servers?.find(({ file }) => file === path);
    if (!servers) continue;
    const parts = gatherServers(client, servers, await readSourceText(tree, path), key);
    return { ...hooks, parts: [...(hooks?.parts ?? []), ...parts.filter(({ from }) => !isManaged(state, from))] };
  }
  if (hooks) return hooks;
  if (key !== undefined) return { parts: [await gatherSection(path, key, gathering)] };

  const native = findClientPlace(path);
  const isFolder = (await tree.entry(await resolvePath(tree, path)))?.kind === "folder";
  if (native?.type === "skill")
    return { parts: [await gatherSkill(tree, `${native.folder}/${native.rest.split("/")[0]}`, native)] };
  const isSkill = options.type === "skill" || posix.basename(path) === "SKILL.md";
  if (isSkill || (isFolder && (await tree.entry(`${path}/SKILL.md`))))
    return { parts: [await gatherSkill(tree, isFolder ? path : posix.dirname(path))] };
  if (isFolder) return gatherFolder(path, gathering);

  const saved = await readSourceText(tree, path);
  const registrations = native ? [] : await listRegistrations(tree);
  const isHook =
    options.event !== undefined ||
    /(?:^|\/)hooks\//.test(path) ||
    registrations.some(({ command }) => command.includes(path));
  if (options.type === "executable_hook" || (!options.type && !native && isHook))
    return { parts: [gatherScript(path, saved, registrations, options.event)] };
  if (state.files.get(path)?.format === "markdown")
    refusePromotion(path, "This file holds managed regions.", `Give one of its sections, as ${path}#Heading.`);
  return { parts: [gatherText(path, saved, id, options)] };
}
