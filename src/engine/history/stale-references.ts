import { posix } from "node:path";
import { warning, type Finding } from "../../findings/finding.js";
import { commitTree } from "../../io/git/commit-tree.js";
import type { Commit, Repository } from "../../io/git/repository.js";
import { memo } from "../../io/tree/memo.js";
import type { Tree } from "../../io/tree/tree.js";
import { exists, identifyThing, renamedPath, renamedScript, thingsNamedBy, type Thing } from "./named-things.js";
import { attributed, findOrigin, type Fact } from "./origin.js";
import { Past } from "./past.js";
import { referencesIn, SILENCER, type PathReference } from "./references.js";

export interface StaleReference {
  readonly file: string;
  readonly reference: PathReference;
  readonly thing: Thing;
  /** The commit that took the thing away. Undefined if that is only staged. */
  readonly commit: Commit | undefined;
  readonly renamedTo: Thing | undefined;
}

export interface Present {
  readonly repository: Repository;
  readonly head: string;
  readonly index: Tree;
  /** Whether a thing is there although the index lacks it, or is not meant to be in git. */
  readonly isExcused: (thing: Thing) => Promise<boolean>;
}

const MOST_RENAMES = 20;

/** Finds the references to things that existed when their line was written, and have since gone. */
export class ReferenceHistory {
  private readonly past: Past;
  private readonly prefix: string;
  private readonly treeAt = memo((commit) => commitTree(this.present.repository, commit), 64);
  private readonly linesIn = memo(async (blob) => {
    const { bytes } = await this.present.repository.blob(blob);
    return new Set(referencesIn(bytes?.toString() ?? "").map(({ name, context }) => `${name}\0${context}`));
  }, 256);
  private readonly staged = memo(() => this.present.repository.departures(this.present.head));

  constructor(private readonly present: Present) {
    this.past = new Past(present.repository);
    this.prefix = present.repository.location.prefix;
  }

  /** The commit that wrote the line. Text that moved between AGENTS.md and CLAUDE.md is as old as it was. */
  private async written(file: string, { name, context }: PathReference): Promise<Commit | undefined> {
    const { past } = this;
    const paths = (path: string) => [
      ...new Set([path, ...["AGENTS.md", "CLAUDE.md"].map((each) => posix.join(posix.dirname(path), each))]),
    ];
    const fact: Fact<string> = {
      paths,
      renamedFrom: (...edge) => past.formerPath(...edge),
      holds: async (commit, called) => {
        for (const path of paths(called)) {
          const blob = await past.blobAt(commit, path);
          if (blob !== undefined && (await this.linesIn(blob)).has(`${name}\0${context}`)) return true;
        }
        return false;
      },
    };
    return (await findOrigin(past, fact, this.prefix + file, this.present.head))?.commit;
  }

  /** When a thing went, and what it became in that step. */
  private async departure(thing: Thing): Promise<Pick<StaleReference, "commit" | "renamedTo">> {
    const { past, prefix, treeAt } = this;
    const { head, index } = this.present;
    const fact: Fact<Thing> = {
      paths: ({ path }) => [prefix + path],
      holds: async (commit) => !(await exists(treeAt(commit), thing)),
    };
    const commit = (await findOrigin(past, fact, thing, head))?.commit;
    const before = commit ? commit.parents[0] : head;
    if (before === undefined) return { commit, renamedTo: undefined };
    if (thing.script !== undefined)
      return { commit, renamedTo: await renamedScript(treeAt(before), commit ? treeAt(commit.id) : index, thing) };
    const moved = renamedPath(
      prefix + thing.path,
      await (commit ? past.departures(before, commit.id) : this.staged("")),
    );
    return { commit, renamedTo: moved?.startsWith(prefix) ? { path: moved.slice(prefix.length) } : undefined };
  }

  private async fate(thing: Thing): Promise<Pick<StaleReference, "commit" | "renamedTo">> {
    const { commit, renamedTo: first } = await this.departure(thing);
    for (let step = 0, next = first; next && step < MOST_RENAMES; step++) {
      if (await exists(this.present.index, next)) return { commit, renamedTo: next };
      next = (await this.departure(next)).renamedTo;
    }
    return { commit, renamedTo: undefined };
  }

  /** With `stagedOnly`, only the references that the next commit would make stale. */
  async staleIn(files: ReadonlyMap<string, string>, stagedOnly: boolean): Promise<StaleReference[]> {
    const { repository, head, index, isExcused } = this.present;
    const some = async (things: readonly Thing[], test: (thing: Thing) => Promise<boolean>) =>
      (await Promise.all(things.map(test))).includes(true);
    const dangling: { file: string; reference: PathReference; things: Thing[] }[] = [];
    for (const [file, text] of files) {
      for (const reference of referencesIn(text)) {
        const things = thingsNamedBy(reference, file);
        if (await some(things, (thing) => exists(index, thing))) continue;
        if (stagedOnly && !(await some(things, (thing) => exists(this.treeAt(head), thing)))) continue;
        if (things.length > 0 && !(await some(things, isExcused))) dangling.push({ file, reference, things });
      }
    }

    // Most names are examples, or no paths at all. One walk finds the few that history has ever had.
    const paths = new Set(
      dangling.flatMap(({ things }) => things.flatMap(({ path, script }) => (script === undefined ? [path] : []))),
    );
    const known = new Set<string>();
    for (const { id } of stagedOnly || paths.size === 0
      ? []
      : await repository.commits(
          Array.from(paths, (path) => this.prefix + path),
          { from: head },
        )) {
      for (const path of paths) if (!known.has(path) && (await this.treeAt(id).entry(path))) known.add(path);
    }

    const stale = new Map<string, StaleReference>();
    for (const { file, reference, things } of dangling) {
      const suspects = things.filter(({ path, script }) => stagedOnly || script !== undefined || known.has(path));
      const written = suspects.length > 0 ? await this.written(file, reference) : undefined;
      for (const thing of written ? suspects : []) {
        if (!written || !(await exists(this.treeAt(written.id), thing))) continue;
        stale.set([file, reference.line, reference.offset, identifyThing(thing)].join("\0"), {
          file,
          reference,
          thing,
          ...(await this.fate(thing)),
        });
        break;
      }
    }
    return [...stale.values()];
  }
}

export function staleFinding({ file, reference, thing, commit, renamedTo }: StaleReference, when?: string): Finding {
  const called = ({ path, script }: Thing) => script ?? path;
  const fate = renamedTo ? `renamed to ${called(renamedTo)}` : "deleted";
  const finding = warning(
    "stale-reference",
    `This line names ${thing.script === undefined ? "" : "the script "}${called(thing)}, which was ${fate}.`,
    {
      file,
      line: reference.line,
      path: identifyThing(thing),
      renamedTo: renamedTo && identifyThing(renamedTo),
      hint: `Correct the line, or end it with <!-- ${SILENCER} -->.`,
    },
  );
  return attributed(finding, commit, when);
}
