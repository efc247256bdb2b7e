import { posix } from "node:path";
import { commitItem } from "./commit-tree.js";
import { Mode, type Commit, type GitItem, type Repository } from "./repository.js";

/** What the walks are built on, for a back end that has no walks of its own worth using. */
export interface Objects extends Pick<Repository, "folder"> {
  commit(id: string): Promise<Commit & { readonly committed: number }>;
}

async function ancestry(
  objects: Objects,
  tips: readonly string[],
  excluded?: ReadonlySet<string>,
): Promise<Set<string>> {
  const reached = new Set(tips.filter((id) => !excluded?.has(id)));
  for (const id of reached)
    for (const parent of (await objects.commit(id)).parents) if (!excluded?.has(parent)) reached.add(parent);
  return reached;
}

/** For each parent, whether `paths` are the same there. A first commit is compared with nothing. */
async function sameAsParents(objects: Objects, { id, parents }: Commit, paths: readonly string[]): Promise<boolean[]> {
  const state = async (commit?: string) => {
    const items = await Promise.all(
      paths.map(async (path) => (commit ? commitItem(objects, commit, path) : undefined)),
    );
    return JSON.stringify(items);
  };
  const own = await state(id);
  return Promise.all((parents.length > 0 ? parents : [undefined]).map(async (parent) => (await state(parent)) === own));
}

export async function commitsTouching(
  objects: Objects,
  paths: readonly string[],
  tips: readonly string[],
  since?: string,
): Promise<Commit[]> {
  const ids = await ancestry(objects, tips, since ? await ancestry(objects, [since]) : undefined);
  const commits = new Map(await Promise.all(Array.from(ids, async (id) => [id, await objects.commit(id)] as const)));
  const children = new Map<string, number>();
  for (const parent of [...commits.values()].flatMap(({ parents }) => parents))
    children.set(parent, (children.get(parent) ?? 0) + 1);

  const ready = [...commits.values()].filter(({ id }) => !children.has(id));
  const touching: Commit[] = [];
  for (;;) {
    const commit = ready.sort((a, b) => b.committed - a.committed).shift();
    if (!commit) return touching;
    if ((await sameAsParents(objects, commit, paths)).includes(false)) touching.push(commit);
    for (const id of commit.parents) {
      children.set(id, (children.get(id) ?? 0) - 1);
      const parent = commits.get(id);
      if (parent && children.get(id) === 0) ready.push(parent);
    }
  }
}

export async function findLastChange(
  objects: Objects,
  paths: readonly string[],
  from: string,
): Promise<Commit | undefined> {
  for (let id: string | undefined = from; id;) {
    const commit: Commit = await objects.commit(id);
    const same = (await sameAsParents(objects, commit, paths)).indexOf(true);
    if (same < 0) return commit;
    id = commit.parents[same];
  }
  return undefined;
}

/** Each file of one tree, with its id, leaving out the folders that `other` has too. */
export async function filesIn(
  objects: Objects,
  id: string,
  other?: string,
  folder = "",
): Promise<[path: string, id: string][]> {
  const others = other ? await objects.folder(other) : new Map<string, GitItem>();
  const nested = Array.from(await objects.folder(id), async ([name, item]): Promise<[string, string][]> => {
    const twin = others.get(name);
    if (item.mode !== Mode.folder) return [[folder + name, item.id]];
    if (twin?.id === item.id) return [];
    return filesIn(objects, item.id, twin?.mode === Mode.folder ? twin.id : undefined, `${folder}${name}/`);
  });
  return (await Promise.all(nested)).flat();
}

/** Only a file whose content stayed the same counts as renamed. Of several copies, one that kept its name is preferred. */
export function departuresBetween(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): Map<string, string | undefined> {
  const arrivals = new Map<string, string[]>();
  for (const [path, id] of after) if (!before.has(path)) arrivals.set(id, [...(arrivals.get(id) ?? []), path]);
  const gone = [...before].filter(([path]) => !after.has(path));
  return new Map(
    gone.map(([path, id]) => {
      const copies = arrivals.get(id) ?? [];
      const namesake = copies.findIndex((copy) => posix.basename(copy) === posix.basename(path));
      return [path, copies.splice(Math.max(0, namesake), 1)[0]];
    }),
  );
}
