import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CHECKOUT, withFault } from "../support/sandbox.js";
import { stories, TOUR } from "./steps.js";
import { outsideEntries, OWN_FILES, UNITS } from "./units.js";
import { World } from "./world.js";

// A wider search takes minutes, and so can shrinking a story that fails.
vi.setConfig({ testTimeout: 3_600_000 });

/** The tour comes first, and then `runs` random stories. A law that needs real processes can afford fewer. */
const search = (runs, ...besideTour) => ({
  seed: Number(process.env.LAW_SEED ?? 1),
  numRuns: 1 + Number(process.env.LAW_RUNS ?? runs),
  examples: [[TOUR, ...besideTour]],
});

/** Plays stories, with `around` running each command. */
const forEveryCommand = (around) => fc.property(stories, (story) => World.play(story, around));

const REGION = /^<!-- anamnesis:region id=(\S+)[^]*?^<!-- \/anamnesis:region -->\r?\n/gm;

function expectSameProse(before, after, command) {
  const [was, is] = [before, after].map((text) => text.replace(REGION, "$1\0"));
  const [hadRegions, hasRegions] = [was, is].map((text) => text.match(/\w+\0/g)?.join());
  if (hadRegions === hasRegions && command.kind !== "undo") expect(is).toBe(was);

  // Where a region comes or goes, so does one blank line, and a released one becomes prose.
  const prose = (text) =>
    text
      .replace(REGION, "")
      .match(/.+\r?\n/g)
      .filter((line) => line.trim() && !/^(?:- |## Intent|Hard limits|How to work|[<|=>]{7})/.test(line));
  expect(prose(after)).toEqual(prose(before));
}

test("bytes outside our units never change", () => {
  const property = forEveryCommand((world, command) => {
    const before = Object.keys(OWN_FILES).map((file) => [file, world.project.read(file)]);
    world.take(command);
    for (const [file, was] of before) {
      const is = world.project.read(file);
      if (file === "AGENTS.md") expectSameProse(was, is, command);
      else expect(outsideEntries(file, is), file).toBe(outsideEntries(file, was));
      const handlersBesideOurs = (text) => text.match(/\{[^{]*"beside [^}]*\}/g)?.sort();
      expect(handlersBesideOurs(is), file).toEqual(handlersBesideOurs(was));
      expect(is, file).not.toMatch(world.ending === "\n" ? /\r/ : /[^\r]\n/);
    }
  });
  fc.assert(property, search(6));
});

test("nothing a person wrote is dropped unless they chose that, and then it is in the backup", () => {
  const property = forEveryCommand((world, command) => {
    const before = world.stillWritten();
    world.take(command);
    const after = world.stillWritten();
    const dropped = before.filter((written) => !after.includes(written));
    // Undoing an undo is not among the commands, so `undo` never has a reason to drop anything.
    const isChosen = ({ fragment }) =>
      command.kind === "restore" ? fragment === command.id : command.onConflict === "theirs" && fragment !== undefined;
    expect(dropped.filter((written) => !isChosen(written))).toEqual([]);
    for (const { words } of dropped) expect(world.project.backedUp()).toContain(words);
  });
  fc.assert(property, search(6));
});

test("update --apply exits 0 only if check would, and a second one writes nothing", () => {
  const property = forEveryCommand((world, command) => {
    const { status } = world.take(command);
    if (command.kind !== "update") return;
    if (status === 0) {
      const check = world.run(["check"]);
      expect(check.status, check.output).toBe(0);
    }
    const once = world.project.snapshot({ all: true });
    const again = world.take(command);
    expect(again.status, again.output).toBe(status);
    expect(world.project.snapshot({ all: true })).toEqual(once);
  });
  fc.assert(property, search(3));
});

test("the same inputs give the same bytes in another folder, date, locale and line-ending setting", () => {
  function filesAfterEachCommand(story, env) {
    const states = [];
    function around(world, command) {
      world.take(command);
      const files = world.project.snapshot();
      for (const path of world.typed) if (path in files) files[path] = files[path].replaceAll("\r\n", "\n");
      states.push(files);
    }
    World.play(story, around, env);
    return states;
  }
  // Node brings its own locales, so these need not be installed.
  const locales = fc.noBias(fc.constantFrom("tr_TR", "da_DK", "cs_CZ", "et_EE", "ar_EG"));
  const property = fc.property(stories, locales, (story, locale) => {
    const env = {
      LC_ALL: `${locale}.UTF-8`,
      TZ: "Pacific/Kiritimati",
      NOW: "2041-07-01",
      NODE_OPTIONS: `--import=${join(CHECKOUT, "test/support/clock.js")}`,
    };
    const elsewhere = filesAfterEachCommand({ ...story, ending: "\r\n" }, env);
    expect(elsewhere).toEqual(filesAfterEachCommand({ ...story, ending: "\n" }));
  });
  fc.assert(property, search(1, "da_DK"));
});

test("commands that do not write leave the project as it was", () => {
  const property = forEveryCommand((world, command) => {
    const before = world.project.snapshot({ all: true });
    for (const args of ["status", "diff", "check", "update --allow-exec-adapters", "undo --list"])
      world.run(args.split(" "));
    expect(world.project.snapshot({ all: true })).toEqual(before);
    world.take(command);
  });
  fc.assert(property, search(1));
});

/** Any command that writes recovers first. This one then has nothing to do. */
const RECOVER = ["restore", "nothing"];

const backupsOf = (project) =>
  Object.keys(project.snapshot({ all: true })).filter((path) => /^\.anamnesis\/backups\/[^/]+\/run\.json$/.test(path));

test("after any failure or kill, the next writing command first takes back what that run wrote", () => {
  // A fault strikes at a numbered step, or as a file is put in place.
  const files = ["manifest.lock.json", ...new Set(Object.values(UNITS).map(({ file }) => basename(file)))];
  const fault = fc.tuple(fc.constantFrom("kill", "ENOSPC"), fc.oneof(fc.nat(90), fc.constantFrom(...files)));
  const faults = fc.noBias(fc.array(fault, { minLength: 1, maxLength: 8, size: "max" }));
  const property = fc.property(stories, faults, (story, faultsInTurn) => {
    let turn = 0;
    function around(world, command) {
      const { project } = world;
      const [before, backups] = [project.snapshot(), backupsOf(project)];
      const { status, signal } = world.take(command, withFault(faultsInTurn[turn++ % faultsInTurn.length].join(":")));
      const left = project.snapshot();
      // A run is complete once its journal has become a backup.
      const isComplete = backupsOf(project).length > backups.length;
      if (status === 3) expect(isComplete).toBe(false);

      world.run(RECOVER);
      expect(project.snapshot()).toEqual(isComplete ? left : before);
      if (!signal) expect(left).toEqual(project.snapshot());
      if (!isComplete && (signal || status === 3)) expect(world.take(command).status).not.toBe(3);
    }
    World.play(story, around);
  });
  const lastFile = ["kill", "ENOSPC"].map((kind) => [kind, "manifest.lock.json"]);
  fc.assert(property, search(1, lastFile));
});
