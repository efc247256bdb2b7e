import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { findCommitItem } from "../../src/io/git/commit-tree.js";
import { executableRepository } from "../../src/io/git/executable.js";
import { Index } from "../../src/io/git/index-tree.js";
import { isomorphicRepository } from "../../src/io/git/isomorphic.js";
import { locateGit } from "../../src/io/git/location.js";
import { Sandbox } from "../support/sandbox.js";

/** start → rename → merge on main, where the merge's other parent `side` has changed a.txt. */
function history() {
  const project = new Sandbox({ "a.txt": "one\n", "dir/한 글.txt": "two\n", "dir-b.txt": "three\n" });
  project.link("link", "a.txt");
  let minute = 10;
  const commit = (subject) => {
    project.env.GIT_AUTHOR_DATE = project.env.GIT_COMMITTER_DATE = `2024-01-02T03:${minute++}:00+05:30`;
    return project.commit(subject);
  };
  const start = commit("Start\n\nWith a body.");
  project.git("tag", "--annotate", "--message", "First", "v1");
  project.git("switch", "--quiet", "--create", "side");
  project.write("a.txt", "uno\n");
  const side = commit("Side");
  project.git("switch", "--quiet", "main");
  project.git("mv", "dir-b.txt", "moved.txt");
  project.remove("link");
  const rename = commit("Rename");
  project.git("merge", "--quiet", "--no-commit", "side");
  const merge = commit("Merge");
  project.git("gc", "--quiet");
  return { project, start, side, rename, merge };
}

describe.each([
  ["the git executable", executableRepository],
  ["isomorphic-git", isomorphicRepository],
])("%s", (_name, backEnd) => {
  const open = (project) => backEnd(locateGit(project.root));

  test("lists the files that have changed, in the index or anywhere", async () => {
    const { project, merge } = history();
    for (const path of ["a.txt", "new.txt", "staged.txt", "ignored.txt"]) project.write(path, "changed\n");
    project.write(".gitignore", ".gitignore\nignored.txt\n");
    project.git("add", "staged.txt");
    project.remove("moved.txt");
    expect(await open(project).changedFiles(merge, "index")).toEqual(["staged.txt"]);
    expect(await open(project).changedFiles(merge, "anywhere")).toEqual([
      "a.txt",
      "moved.txt",
      "new.txt",
      "staged.txt",
    ]);
    expect(await open(project).changedFiles(undefined, "index")).toEqual([
      "a.txt",
      "dir/한 글.txt",
      "moved.txt",
      "staged.txt",
    ]);
  });

  test("resolves revisions, and reads trees and blobs", async () => {
    const { project, start, side, rename, merge } = history();
    const repository = open(project);
    const revisions = {
      HEAD: merge,
      main: merge,
      "HEAD^": rename,
      "HEAD^2": side,
      "HEAD~2": start,
      v1: start,
      [side.slice(0, 8)]: side,
    };
    for (const [name, id] of Object.entries(revisions)) expect(await repository.resolve(name), name).toBe(id);
    for (const name of ["nothing", "HEAD~9", "--all"]) expect(await repository.resolve(name), name).toBeUndefined();

    const modes = Array.from(await repository.folder(start), ([name, { mode }]) => `${name} ${mode.toString(8)}`);
    expect(modes.sort()).toEqual(["a.txt 100644", "dir 40000", "dir-b.txt 100644", "link 120000"]);
    const { id } = await findCommitItem(repository, merge, "dir/한 글.txt");
    expect(await repository.blob(id)).toEqual({ size: 4, bytes: Buffer.from("two\n") });
  });

  test("walks the history of a path", async () => {
    const { project, start, side, rename, merge } = history();
    const repository = open(project);
    const ids = async (paths, range) => (await repository.commits(paths, range)).map(({ id }) => id);
    expect(await ids(["a.txt"], { from: merge })).toEqual([merge, side, start]);
    expect(await ids(["dir"], {})).toEqual([start]);
    expect(await ids(["a.txt"], { from: side, since: start })).toEqual([side]);
    expect(await repository.lastChange(["a.txt"], merge)).toMatchObject({ id: side, parents: [start] });
    expect(await repository.lastChange(["nothing"], merge)).toBeUndefined();
    expect(await repository.lastChange(["dir"], merge)).toMatchObject({
      id: start,
      parents: [],
      author: "Test",
      date: "2024-01-02T03:10:00+05:30",
      subject: "Start",
      isCut: false,
    });
    expect(await repository.mergeBase(side, rename)).toBe(start);
    expect(Object.fromEntries(await repository.departures(start, merge))).toStrictEqual({
      "dir-b.txt": "moved.txt",
      link: undefined,
    });

    fs.writeFileSync(project.path(".git/shallow"), `${side}\n`);
    expect(await open(project).commits(["a.txt"], { from: side })).toMatchObject([
      { id: side, parents: [], isCut: true },
    ]);
  });

  test("reads the index, with its placeholders and unmerged stages", async () => {
    const { project, merge } = history();
    project.git("mv", "moved.txt", "again.txt");
    project.write("a.txt", "eins\n");
    project.write("empty.txt", "");
    project.git("add", "--all");
    project.write("later.txt", "text\n");
    project.git("add", "--intent-to-add", "later.txt");
    const repository = open(project);
    expect(String(await repository.index())).toBe(project.spawn("git", ["ls-files", "--stage", "-z"]).stdout);
    expect(await repository.isPlaceholder("later.txt")).toBe(true);
    expect(await repository.isPlaceholder("empty.txt")).toBe(false);
    expect(Object.fromEntries(await repository.stagedChanges(merge))).toEqual({ "a.txt": false, "moved.txt": true });
    expect(Object.fromEntries(await repository.departures(merge))).toEqual({ "moved.txt": "again.txt" });

    project.commit();
    project.spawn("git", ["cherry-pick", "side"]);
    const stages = (await Index.of(open(project))).unmerged();
    expect(stages.map(({ path, stage }) => `${path} ${stage}`)).toEqual(["a.txt 1", "a.txt 2", "a.txt 3"]);
  });
});
