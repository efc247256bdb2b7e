import { posix } from "node:path";
import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { shortId } from "../../findings/wording.js";
import { commitTree } from "../../io/git/commit-tree.js";
import type { Repository } from "../../io/git/repository.js";
import { normalisePath } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import type { GitEntry } from "../agentfile/library-entries.js";
import type { Library, Revision } from "./libraries.js";

const namePaths = (library: string, commit: string) => (path: string) => `${library}@${shortId(commit)}/${path}`;

/** A library's files at one commit. */
export const openRevision = (name: string, { repository, commit, prefix }: Revision): Tree => ({
  ...commitTree(repository, commit, prefix),
  name: namePaths(name, commit),
});

/** A git library at its pinned commit. `fetch` is called only once something is read. */
export function gitLibrary(entry: GitEntry, commit: string, fetch: () => Promise<Repository>, place: Place): Library {
  const { name, path: folder = "." } = entry;
  const prefix = posix.join(normalisePath(folder), "/").replace(/^\.\//, "");

  async function open(): Promise<{ revision: Revision; tree: Tree }> {
    const revision = { repository: await fetch(), commit, prefix };
    const tree = openRevision(name, revision);
    if ((await tree.list("")).some((each) => each === "fragments" || each === "base")) return { revision, tree };
    return refuse("library-invalid", `The library ${name} has no ${prefix}fragments/ at ${shortId(commit)}.`, {
      ...place,
      hint: "A library holds fragments/<id>/fragment.yaml. If that is not at the repository's top, give its `path`.",
    });
  }
  let opening: ReturnType<typeof open> | undefined;
  const openOnce = () => (opening ??= open());

  return {
    kind: "git",
    name,
    fragmentsDir: "fragments",
    within: { folder: "", called: "its library" },
    revision: async () => (await openOnce()).revision,
    tree: {
      entry: async (path) => (await openOnce()).tree.entry(path),
      read: async (path, limit) => (await openOnce()).tree.read(path, limit),
      list: async (path) => (await openOnce()).tree.list(path),
      name: namePaths(name, commit),
    },
  };
}
