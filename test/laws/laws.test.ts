import fs from "node:fs";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { recover } from "../../src/engine/write/write.js";
import { savedAs, steps, World, WRITING } from "./world.js";

const SEARCH = { seed: Number(process.env.LAW_SEED ?? 1), numRuns: Number(process.env.LAW_RUNS ?? 15) };

// Each dry run notes on stderr that the Agentfile has a later version.
beforeEach(() => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Plays random sequences, with `around` taking each step. */
const forEveryStep = (around) =>
  fc.asyncProperty(savedAs, steps, (saved, sequence) =>
    World.run(saved, async (world) => {
      for (const step of sequence) await (WRITING.includes(step.kind) ? around(world, step) : world.take(step));
    }),
  );

const REGION = /^<!-- anamnesis:region id=(\S+)[^]*?^<!-- \/anamnesis:region -->\r?\n/gm;

test("bytes outside our units never change", async () => {
  const property = forEveryStep(async (world, step) => {
    const before = world.project.read("AGENTS.md");
    await world.take(step);
    const after = world.project.read("AGENTS.md");
    const [was, is] = [before, after].map((text) => text.replace(REGION, "$1\0"));
    const [hadRegions, hasRegions] = [was, is].map((text) => text.match(/\w+\0/g)?.join());
    if (hadRegions === hasRegions && step.kind !== "undo") expect(is).toBe(was);

    // Where a region comes or goes, so does one blank line, and a released one becomes prose.
    const prose = (text) =>
      text
        .replace(REGION, "")
        .match(/.+\r?\n/g)
        .filter((line) => line.trim() && !/^(?:- (?:alpha|beta|mine)|[<|=>]{7})/.test(line));
    expect(prose(after)).toEqual(prose(before));
    expect(after).not.toMatch(world.ending === "\n" ? /\r/ : /[^\r]\n/);
  });
  await fc.assert(property, SEARCH);
});

test("nothing a person wrote is dropped unless they chose that, and then it is in the backup", async () => {
  const property = forEveryStep(async (world, step) => {
    const before = world.personsLines();
    await world.take(step);
    const dropped = before.filter((line) => !world.personsLines().includes(line));
    // Undoing an undo is not among the steps, so `undo` never has a reason to drop one.
    if (step.kind !== "restore" && step.onConflict !== "theirs") expect(dropped).toEqual([]);
    for (const line of dropped) expect(world.project.backedUp()).toContain(line);
  });
  await fc.assert(property, SEARCH);
});

test("update --apply exits 0 only if check would, and a second one writes nothing", async () => {
  const property = forEveryStep(async (world, step) => {
    const exitCode = await world.take(step);
    if (step.kind !== "update") return;
    if (exitCode === 0) expect(await world.take({ kind: "check" })).toBe(0);
    const once = world.project.snapshot({ all: true });
    expect(await world.take(step)).toBe(exitCode);
    expect(world.project.snapshot({ all: true })).toEqual(once);
  });
  await fc.assert(property, SEARCH);
});

test("the same inputs give the same bytes in another folder, on another date, with other line endings", async () => {
  const play = (sequence, date, ending) => {
    vi.useFakeTimers({ now: new Date(date), toFake: ["Date"] });
    return World.run({ bom: "", ending }, async (world) => {
      for (const step of sequence) await world.take(step);
      const files = Object.entries(world.project.snapshot());
      const isTyped = (path) => /^AGENTS\.md$|text\.md$|gamma\.yaml$/.test(path);
      return files.map(([path, text]) => [path, isTyped(path) ? text.replaceAll("\r\n", "\n") : text]);
    });
  };
  const property = fc.asyncProperty(steps, async (sequence) => {
    expect(await play(sequence, "2041-07-01", "\r\n")).toEqual(await play(sequence, "2030-01-01", "\n"));
  });
  await fc.assert(property, SEARCH);
});

test("commands that do not write leave the project as it was", async () => {
  const property = forEveryStep(async (world, step) => {
    const before = world.project.snapshot({ all: true });
    for (const kind of ["status", "diff", "check", "dryRun", "backups"]) await world.take({ kind });
    expect(world.project.snapshot({ all: true })).toEqual(before);
    await world.take(step);
  });
  await fc.assert(property, SEARCH);
});

/** Fails the `nth` call that changes the disk. A kill fails every later one too, so nothing is cleaned up. */
function failAt(nth, isKill) {
  let calls = 0;
  for (const name of ["writeFileSync", "renameSync", "rmSync", "mkdirSync", "chmodSync"]) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (calls++ === nth || (isKill && calls > nth)) throw Object.assign(new Error("No space"), { code: "ENOSPC" });
      return real(...args);
    });
  }
}

test("after any failure or kill, the next writing command first takes back what that run wrote", async () => {
  const faults = fc.infiniteStream(fc.record({ nth: fc.noBias(fc.nat(45)), isKill: fc.boolean() }));
  const property = fc.asyncProperty(savedAs, steps, faults, (saved, sequence, stream) =>
    World.run(saved, async (world) => {
      const { project } = world;
      for (const step of sequence) {
        if (!WRITING.includes(step.kind)) {
          await world.take(step);
          continue;
        }
        const before = project.snapshot();
        const { nth, isKill } = stream.next().value;
        failAt(nth, isKill);
        const exitCode = await world.take(step).finally(() => vi.restoreAllMocks());
        // A killed process's ticket no longer counts, but this process lives on.
        for (const name of fs.readdirSync(project.path(".anamnesis/state")))
          if (name.startsWith("running")) project.remove(`.anamnesis/state/${name}`);

        const left = project.snapshot();
        await recover(project.root);
        expect(project.snapshot()).toEqual(exitCode === 3 ? before : left);
        if (!isKill) expect(left).toEqual(project.snapshot());
        if (exitCode === 3) expect(await world.take(step)).not.toBe(3);
      }
    }),
  );
  await fc.assert(property, SEARCH);
});
