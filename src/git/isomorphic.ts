import fs from "node:fs";
import { Errors, listFiles, log, readBlob } from "isomorphic-git";
import { refuse } from "../findings/refusal.js";
import { isWithin } from "../tree/paths.js";
import type { GitLocation, Repository } from "./repository.js";

export function isomorphicRepository({ top, prefix }: GitLocation): Repository {
  const repository = { fs, dir: top, cache: {} };

  function orNothing(thrown: unknown): undefined {
    if (thrown instanceof Errors.NotFoundError) return undefined;
    return refuse("git-failed", "This repository cannot be read without the git executable.", { hint: "Install git." });
  }

  return {
    async tracked(paths) {
      const files = (await listFiles(repository).catch(orNothing)) ?? [];
      return files
        .filter((file) => paths.some((path) => isWithin(prefix + path, file)))
        .map((file) => file.slice(prefix.length));
    },
    async *versionsOf(path) {
      const seen = new Set<string>();
      for (const { oid } of (await log(repository).catch(orNothing)) ?? []) {
        const found = await readBlob({ ...repository, oid, filepath: prefix + path }).catch(orNothing);
        if (!found || seen.has(found.oid)) continue;
        seen.add(found.oid);
        yield Buffer.from(found.blob);
      }
    },
  };
}
