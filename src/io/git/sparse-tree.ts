import { join, posix } from "node:path";
import { error, Exit, Refusal, refuse } from "../../findings/finding.js";
import { abridge, formatWays, joinWords, shellWord } from "../../findings/wording.js";
import { compare } from "../documents/values.js";
import { DATA_DIR, STATE } from "../tree/layout.js";
import { getParent, isWithin, listFoldersDownTo } from "../tree/tree.js";
import { onDisk, withPending, type WorkTree } from "../tree/work-tree.js";
import { executableRepository } from "./executable.js";
import { readGitFile, type GitLocation } from "./location.js";
import { Mode, type GitItem } from "./repository.js";
import { hasGit, runGit } from "./run.js";
import { snapshotTree } from "./snapshot-tree.js";

const MOST_NAMED = 3;

/** What git has left out of the work tree, by paths from the project's root. */
interface Absent {
  /** The files, and the folders on the way to them. */
  readonly items: ReadonlyMap<string, GitItem>;
  readonly names: ReadonlyMap<string, ReadonlySet<string>>;
}

/** The patterns stay behind when a sparse checkout is switched off, so the setting has the last word. */
const isSwitchedOn = ({ gitFolder, commonFolder }: GitLocation) =>
  [join(gitFolder, "config.worktree"), join(commonFolder, "config")].some((file) =>
    /^\s*sparseCheckout\s*=\s*true/im.test(readGitFile(file)),
  );

function readAbsent(location: GitLocation): Absent {
  const { prefix } = location;
  const items = new Map<string, GitItem>();
  const names = new Map<string, Set<string>>();
  function add(path: string, item: GitItem): void {
    if (path === "" || items.has(path)) return;
    const folder = getParent(path);
    items.set(path, item);
    names.set(folder, (names.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    add(folder, { mode: Mode.folder, id: "" });
  }
  const listing = runGit(location, ["ls-files", "-t", "--stage", "-z", "--", prefix || "."]).toString();
  for (const [, mode = "", id = "", path = ""] of listing.matchAll(/(?:^|\0)S (\d+) (\w+) 0\t([^\0]+)/g))
    add(path.slice(prefix.length), { mode: Number.parseInt(mode, 8), id });
  return { items, names };
}

/** The command that brings `paths` into the checkout, from any folder of it. */
function formatWidening(location: GitLocation, paths: readonly string[]): string {
  const setting = runGit(location, ["config", "--type=bool", "core.sparseCheckoutCone"], { answers: [1] });
  // One of our own folders, or a client's, is wanted whole: the next run will write another file in it.
  const widen = (path: string) => /^(?:.*?\/)??\.[^/]+(?=\/)/.exec(path)?.[0];
  const wanted =
    String(setting).trim() === "true"
      ? paths.map((path) => location.prefix + (widen(path) ?? getParent(path)))
      : paths.map((path) => `/${location.prefix}${widen(path) ?? path}`);
  const outermost = [...new Set(wanted)].filter(
    (path, _index, all) => !all.some((other) => other !== path && isWithin(other, path)),
  );
  const top = process.cwd() === location.top ? [] : ["-C", location.top];
  return ["git", ...top, "sparse-checkout", "add", ...outermost.sort()].map(shellWord).join(" ");
}

/** Writing such a file would not do: git stages nothing outside the checkout, and a deletion would leave no trace. */
function refuseToWrite(location: GitLocation, paths: readonly string[]): never {
  const sorted = paths.toSorted((a, b) => Number(isWithin(DATA_DIR, a)) - Number(isWithin(DATA_DIR, b)));
  const named = joinWords(abridge(sorted, MOST_NAMED));
  const message = `This run would change ${named}, which the sparse checkout leaves out, so nothing was written.`;
  const hint = formatWays(["check out what it needs", formatWidening(location, paths)], ["then", "run it again"]);
  throw new Refusal([error("outside-checkout", message, { file: sorted[0], hint })], Exit.unwritable);
}

export function openSparseTree(tree: WorkTree, location: GitLocation): WorkTree {
  if (!hasGit()) {
    if (!isSwitchedOn(location)) return tree;
    refuse("git-failed", "A sparse checkout cannot be read without the git executable.", { hint: "Install git." });
  }
  const disk = onDisk(tree);
  const { items, names } = readAbsent(location);
  const index = snapshotTree(executableRepository(location), location.prefix, {
    item: async (path) => items.get(path.slice(location.prefix.length)),
    names: async (path) => [...(names.get(path.slice(location.prefix.length)) ?? [])],
  });

  /** A new file is outside too, if the nearest folder that there is for it is. */
  async function isOutside(path: string): Promise<boolean> {
    for (const each of listFoldersDownTo(path).slice(1).toReversed()) {
      if (await disk.entry(each)) return false;
      if (items.has(each)) return !isWithin(STATE, path);
    }
    return false;
  }

  const whole: WorkTree = {
    ...disk,
    entry: async (path) => (await disk.entry(path)) ?? index.entry(path),
    read: async (path, limit) => ((await disk.entry(path)) ? disk : index).read(path, limit),
    list: async (path) => [...new Set([...(await disk.list(path)), ...(await index.list(path))])].sort(),
    children(path) {
      const absent = Array.from(names.get(path) ?? [], (name) => ({
        name,
        isFolder: names.has(posix.join(path, name)),
      }));
      const byName = new Map([...absent, ...disk.children(path)].map((child) => [child.name, child]));
      return [...byName.values()].sort((a, b) => compare(a.name, b.name));
    },
    async refuseAbsent(paths) {
      const outside: string[] = [];
      for (const path of paths) if (await isOutside(path)) outside.push(path);
      if (outside.length > 0) refuseToWrite(location, outside);
    },
  };
  return tree.pending ? withPending(whole, tree.pending.changes) : whole;
}
