import fs from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import * as git from "isomorphic-git";
import http from "isomorphic-git/http/node";
import { Refusal } from "../../findings/finding.js";
import { locateGit } from "./location.js";
import type { Connection, Remote } from "./remote.js";

/** Lets `fill` work in a repository of its own, then moves the objects in, each by a rename and a pack before its index. */
async function fetchThroughScratch(gitdir: string, fill: (scratch: string) => Promise<void> | void): Promise<void> {
  const scratch = fs.mkdtempSync(join(gitdir, "incoming-"));
  try {
    await fill(scratch);
    const files = fs
      .readdirSync(scratch, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(scratch, join(parentPath, name)))
      .filter((path) => /^(?:objects.(?:pack.pack-\w+\.(?:pack|idx)|[\da-f]{2}.\w+)|shallow)$/.test(path));
    for (const path of files.sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")))) {
      fs.mkdirSync(dirname(join(gitdir, path)), { recursive: true });
      fs.renameSync(join(scratch, path), join(gitdir, path));
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function httpRemote({ address: url, gitdir, progress }: Connection): Remote {
  return {
    async refs() {
      const refs = await git.listServerRefs({ http, url, peelTags: true });
      return new Map(
        refs.flatMap(({ ref, oid, peeled }) => [
          [ref, oid],
          [`${ref}^{}`, peeled ?? oid],
        ]),
      );
    },
    fetch: (wanted) =>
      fetchThroughScratch(gitdir, async (scratch) => {
        const store = { fs, gitdir: scratch };
        const onProgress = ({ phase, loaded }: git.GitProgressEvent) => progress(`${phase}: ${loaded}`, true);
        await git.init({ ...store, bare: true });
        await git.addRemote({ ...store, remote: "origin", url });
        const [ref] = wanted;
        const what = { remote: "origin", ref, remoteRef: ref, singleBranch: wanted.length === 1, tags: true };
        await git.fetch({ ...store, ...what, http, onProgress });
      }),
  };
}

/** isomorphic-git has no transport for a folder, and needs none: the objects can be copied. */
function folderRemote({ address, gitdir, fail }: Connection): Remote {
  const location = locateGit(address);
  const source = location?.prefix === "" ? location.commonFolder : address;
  const store = { fs, gitdir: source };
  return {
    async refs() {
      if (!fs.existsSync(join(source, "objects"))) fail("there is no git repository there");
      const refs = new Map<string, string>();
      const names = await git.listRefs({ ...store, filepath: "refs" });
      for (const name of ["HEAD", ...names.map((ref) => `refs/${ref}`)]) {
        // HEAD may name a branch that has no commit, and a tag may name a file.
        const commit = await git
          .resolveRef({ ...store, ref: name })
          .then((oid) => git.readCommit({ ...store, oid }))
          .catch(() => undefined);
        if (commit) refs.set(name, commit.oid);
      }
      return refs;
    },
    fetch: () =>
      fetchThroughScratch(gitdir, (scratch) => {
        for (const name of ["objects", "shallow"].filter((each) => fs.existsSync(join(source, each))))
          fs.cpSync(join(source, name), join(scratch, name), { recursive: true });
      }),
  };
}

/** Where there is no git executable: HTTP(S) without credentials, and folders. */
export function isomorphicRemote(connection: Connection): Remote {
  const { address, fail } = connection;
  if (!isAbsolute(address) && !/^https?:/.test(address)) fail("only the git executable can use such an address");
  const remote = isAbsolute(address) ? folderRemote(connection) : httpRemote(connection);
  function explainFailure(thrown: unknown): never {
    if (thrown instanceof Refusal || !(thrown instanceof Error)) throw thrown;
    const needsLogin = thrown instanceof git.Errors.HttpError && [401, 403].includes(thrown.data.statusCode);
    if (needsLogin) fail("it asks for credentials, which only the git executable can give");
    return fail(thrown.message || thrown.name);
  }
  return {
    refs: () => remote.refs().catch(explainFailure),
    fetch: (wanted) => remote.fetch(wanted).catch(explainFailure),
  };
}
