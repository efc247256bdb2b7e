import { posix } from "node:path";
import { warning, type Finding } from "../../findings/finding.js";
import { commitTree } from "../../io/git/commit-tree.js";
import type { Commit, Repository } from "../../io/git/repository.js";
import { memo } from "../../io/tree/memo.js";
import type { Tree } from "../../io/tree/tree.js";
import {
  findRenamedPath,
  findRenamedScript,
  identifyThing,
  listNamedThings,
  thingExists,
  type Thing,
} from "./named-things.js";
import { findOrigin, withOrigin, type Fact } from "./origin.js";
import { Past } from "./past.js";
import { findReferences, IGNORE_COMMENT, type PathReference } from "./references.js";

export interface StaleReference {
  readonly file: string;
  readonly reference: PathReference;
  readonly thing: Thing;
  /** The commit that took the thing away. Undefined if that is only staged. */
  readonly commit: Commit | undefined;
  readonly renamedTo: Thing | undefined;
}

interface Present {
  readonly repository: Repository;
  readonly head: string;
  readonly index: Tree;
  /** Whether a thing is there although the index lacks it, or is not meant to be in git. */
  readonly isExcused: (thing: Thing) => Promise<boolean>;
}

/** A reference that names nothing in the index. */
interface Dangling extends Pick<StaleReference, "file" | "reference"> {
  readonly things: readonly Thing[];
}

type Fate = Pick<StaleReference, "commit" | "renamedTo">;

const MOST_RENAMES = 20;

/** Finds the references to things that existed when their line was written, and have since gone. */
export class ReferenceHistory {
  private readonly past: Past;
  private readonly prefix: string;
  private readonly openCommit = memo((commit) => commitTree(this.present.repository, commit), 64);
  private readonly readReferences = memo(async (blob) => {
    const { bytes } = await this.present.repository.blob(blob);
    return new Set(findReferences(bytes?.toString() ?? "").map(({ name, context }) => `${name}\0${context}`));
  }, 256);
  private readonly findStagedDepartures = memo((head) => this.present.repository.departures(head));

  constructor(private readonly present: Present) {
    this.past = new Past(present.repository);
    this.prefix = present.repository.location.prefix;
  }

  /** The commit that wrote the line. Text that moved between AGENTS.md and CLAUDE.md is as old as it was. */
  private async findWritingCommit(file: string, { name, context }: PathReference): Promise<Commit | undefined> {
    const { past } = this;
    const listSiblings = (path: string) =>
      ["AGENTS.md", "CLAUDE.md"].map((each) => posix.join(posix.dirname(path), each));
    const paths = (path: string) => [...new Set([path, ...listSiblings(path)])];
    const fact: Fact<string> = {
      paths,
      renamedFrom: (...edge) => past.findFormerPath(...edge),
      holds: async (commit, called) => {
        for (const path of paths(called)) {
          const blob = await past.findBlob(commit, path);
          if (blob !== undefined && (await this.readReferences(blob)).has(`${name}\0${context}`)) return true;
        }
        return false;
      },
    };
    return (await findOrigin(past, fact, this.prefix + file, this.present.head))?.commit;
  }

  /** When a thing went, and what it became in that step. */
  private async findDeparture(thing: Thing): Promise<Fate> {
    const { past, prefix, openCommit } = this;
    const { head, index } = this.present;
    const fact: Fact<Thing> = {
      paths: ({ path }) => [prefix + path],
      holds: async (commit) => !(await thingExists(openCommit(commit), thing)),
    };
    const commit = (await findOrigin(past, fact, thing, head))?.commit;
    const before = commit ? commit.parents[0] : head;
    if (before === undefined) return { commit, renamedTo: undefined };
    if (thing.script !== undefined)
      return {
        commit,
        renamedTo: await findRenamedScript(openCommit(before), commit ? openCommit(commit.id) : index, thing),
      };
    const departures = await (commit ? past.departures(before, commit.id) : this.findStagedDepartures(head));
    const moved = findRenamedPath(prefix + thing.path, departures);
    return { commit, renamedTo: moved?.startsWith(prefix) ? { path: moved.slice(prefix.length) } : undefined };
  }

  /** When a thing went, and what it is called now, after any later renames. */
  private async findFate(thing: Thing): Promise<Fate> {
    const { commit, renamedTo: first } = await this.findDeparture(thing);
    for (let step = 0, next = first; next && step < MOST_RENAMES; step++) {
      if (await thingExists(this.present.index, next)) return { commit, renamedTo: next };
      next = (await this.findDeparture(next)).renamedTo;
    }
    return { commit, renamedTo: undefined };
  }

  private async findDangling(files: ReadonlyMap<string, string>, stagedOnly: boolean): Promise<Dangling[]> {
    const { head, index, isExcused } = this.present;
    const some = async (things: readonly Thing[], test: (thing: Thing) => Promise<boolean>) =>
      (await Promise.all(things.map(test))).includes(true);
    const dangling: Dangling[] = [];
    for (const [file, text] of files) {
      for (const reference of findReferences(text)) {
        const things = listNamedThings(reference, file);
        if (await some(things, (thing) => thingExists(index, thing))) continue;
        if (stagedOnly && !(await some(things, (thing) => thingExists(this.openCommit(head), thing)))) continue;
        if (things.length > 0 && !(await some(things, isExcused))) dangling.push({ file, reference, things });
      }
    }
    return dangling;
  }

  /** Most names are examples, or no paths at all. One walk finds the few that history has ever had. */
  private async findKnownPaths(things: readonly Thing[]): Promise<Set<string>> {
    const { repository, head } = this.present;
    const paths = new Set(things.flatMap(({ path, script }) => (script === undefined ? [path] : [])));
    const fromTop = Array.from(paths, (path) => this.prefix + path);
    const known = new Set<string>();
    for (const { id } of paths.size === 0 ? [] : await repository.commits(fromTop, { from: head }))
      for (const path of paths) if (!known.has(path) && (await this.openCommit(id).entry(path))) known.add(path);
    return known;
  }

  /** With `stagedOnly`, only the references that the next commit would make stale. */
  async findStale(files: ReadonlyMap<string, string>, stagedOnly: boolean): Promise<StaleReference[]> {
    const dangling = await this.findDangling(files, stagedOnly);
    const known = await this.findKnownPaths(stagedOnly ? [] : dangling.flatMap(({ things }) => things));
    const stale = new Map<string, StaleReference>();
    for (const { file, reference, things } of dangling) {
      const suspects = things.filter(({ path, script }) => stagedOnly || script !== undefined || known.has(path));
      const written = suspects.length > 0 ? await this.findWritingCommit(file, reference) : undefined;
      if (!written) continue;
      for (const thing of suspects) {
        if (!(await thingExists(this.openCommit(written.id), thing))) continue;
        const key = [file, reference.line, reference.offset, identifyThing(thing)].join("\0");
        stale.set(key, { file, reference, thing, ...(await this.findFate(thing)) });
        break;
      }
    }
    return [...stale.values()];
  }
}

export function toStaleFinding({ file, reference, thing, commit, renamedTo }: StaleReference, when?: string): Finding {
  const getName = ({ path, script }: Thing) => script ?? path;
  const fate = renamedTo ? `renamed to ${getName(renamedTo)}` : "deleted";
  const message = `This line names ${thing.script === undefined ? "" : "the script "}${getName(thing)}, which was ${fate}.`;
  const finding = warning("stale-reference", message, {
    file,
    line: reference.line,
    path: identifyThing(thing),
    renamedTo: renamedTo && identifyThing(renamedTo),
    hint: `Correct the line, or end it with <!-- ${IGNORE_COMMENT} -->.`,
  });
  return withOrigin(finding, commit, when);
}
