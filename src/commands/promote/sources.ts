import { posix, relative } from "node:path";
import { CLIENTS, HOOK_CLIENTS } from "../../clients/clients.js";
import { ENTRY_FILES } from "../../clients/places.js";
import type { Project } from "../../engine/project.js";
import type { ProjectState } from "../../engine/state/read-state.js";
import { attempt, Refusal, refuse, type Finding } from "../../findings/finding.js";
import { slugify } from "../../io/documents/names.js";
import { decode, sha256 } from "../../io/documents/text.js";
import { findFiles } from "../../io/git/project-files.js";
import {
  isWithin,
  MANAGED_FILE_BYTES,
  normalisePath,
  readThrough,
  resolveEntry,
  resolvePath,
  type Tree,
} from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { getSettings } from "../../sources/agentfile/format.js";
import { listScopes } from "../../sources/agentfile/scopes.js";
import { findClientPlace, gatherSkill, gatherText } from "./from-file.js";
import { gatherHooks, gatherScript, listRegistrations } from "./from-hooks.js";
import { cutSection } from "./from-section.js";
import { gatherServers } from "./from-servers.js";
import { refusePromotion, type Part, type PromoteOptions } from "./part.js";

/** A SOURCE as a path from the project's root, and what follows its `#`. */
export async function locateSource(tree: WorkTree, source: string): Promise<{ path: string; key?: string }> {
  const hash = source.indexOf("#");
  const readings = [
    { file: source, key: undefined },
    ...(hash > 0 ? [{ file: source.slice(0, hash), key: source.slice(hash + 1) }] : []),
  ];
  for (const { file, key } of readings) {
    for (const path of [relative(tree.root, file), file].map(normalisePath)) {
      if (await resolveEntry(tree, path)) return { path, key };
    }
  }
  return refuse("promote-unfit", `There is no ${source} in this project.`, {
    hint: "Give a file, a folder, FILE#Heading or a unit's id.",
  });
}

export interface Gathering {
  readonly project: Project;
  readonly state: ProjectState;
  readonly id: string;
  readonly options: PromoteOptions;
  /** The regions that the fragment has so far. */
  readonly regions: Set<string>;
}

interface Gathered {
  readonly parts: Part[];
  readonly findings?: Finding[];
}

const isManaged = ({ units }: ProjectState, id: string) => units.get(id)?.record?.base !== undefined;

async function readText(tree: Tree, path: string): Promise<string> {
  return decode((await readThrough(tree, path, MANAGED_FILE_BYTES)) ?? Buffer.alloc(0), path);
}

/** All that a folder holds of the clients' things, but for what anamnesis wrote. What does not fit is left, with a warning. */
async function gatherFolder(path: string, gathering: Gathering): Promise<Gathered> {
  const { tree } = gathering.project;
  const below = (await findFiles(tree, (file) => isWithin(path === "." ? "" : path, file))).filter(
    (file) => !isManaged(gathering.state, file),
  );
  const places = below.flatMap((file) => {
    const native = findClientPlace(file);
    if (native?.type === "skill")
      return /^[^/]+(?:\/SKILL\.md)?$/.test(native.rest) && !/^[^/]+\.\w+$/.test(native.rest) ? [file] : [];
    return (native && /\.(?:mdc?|toml)$/.test(file)) || ENTRY_FILES.includes(file) ? [file] : [];
  });
  // A client's servers belong to its set-up even where their file lies beside its folder.
  for (const { file } of CLIENTS.flatMap(({ hooks, servers = [] }) =>
    hooks && posix.dirname(hooks.file) === path ? servers : [],
  ))
    if (await tree.entry(file)) places.push(file);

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

async function gatherSection(path: string, heading: string, { project, state, id, regions }: Gathering): Promise<Part> {
  const { tree, agentfile } = project;
  const real = await resolvePath(tree, path, { stubs: true });
  const settings = getSettings(agentfile.value);
  const places = [];
  for (const role of ["agentsMd", "claudeMd"] as const) {
    for (const scope of new Set([...listScopes(agentfile.value).map((each) => each.path), posix.dirname(path)]))
      if ((await resolvePath(tree, posix.join(scope, settings[role]), { stubs: true })) === real)
        places.push({ scope, role });
  }
  function region(title: string): string {
    const names = [id, `${id}-${slugify(title)}`.replace(/-$/, ""), `${id}-${regions.size + 1}`];
    const name =
      names.find((each) => !regions.has(each) && !state.files.get(real)?.units.has(each)) ??
      `${id}-${sha256(title).slice(-6)}`;
    regions.add(name);
    return name;
  }
  return cutSection(real, await readText(tree, real), heading, { region, ...(places[0] ?? { scope: "." }) });
}

/** What one SOURCE holds, with its type inferred from where it is. */
export async function gather({ path, key }: { path: string; key?: string }, gathering: Gathering): Promise<Gathered> {
  const {
    project: { tree },
    state,
    id,
    options,
  } = gathering;
  const withHooks = key === undefined ? HOOK_CLIENTS.find(({ hooks }) => hooks.file === path) : undefined;
  const hooks = withHooks && (await gatherHooks(tree, withHooks));
  for (const client of CLIENTS) {
    const servers = client.servers?.find(({ file }) => file === path);
    if (!servers) continue;
    const parts = gatherServers(client, servers, await readText(tree, path), key);
    return { ...hooks, parts: [...(hooks?.parts ?? []), ...parts.filter(({ from }) => !isManaged(state, from))] };
  }
  if (hooks) return hooks;
  if (key !== undefined) return { parts: [await gatherSection(path, key, gathering)] };

  const native = findClientPlace(path);
  const isFolder = (await tree.entry(await resolvePath(tree, path)))?.kind === "folder";
  if (native?.type === "skill")
    return { parts: [await gatherSkill(tree, `${native.folder}/${native.rest.split("/")[0]}`, native)] };
  if (
    options.type === "skill" ||
    posix.basename(path) === "SKILL.md" ||
    (isFolder && (await tree.entry(`${path}/SKILL.md`)))
  )
    return { parts: [await gatherSkill(tree, isFolder ? path : posix.dirname(path))] };
  if (isFolder) return gatherFolder(path, gathering);

  const saved = await readText(tree, path);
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
