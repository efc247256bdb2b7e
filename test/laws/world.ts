import { expect } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { FRAGMENTS } from "./library.js";
import { OWN_FILES, UNITS, withOwn } from "./units.js";

function wordsFor({ kind, id, onConflict = "skip", consent }) {
  const words = kind === "update" ? ["update", "--apply", "--on-conflict", onConflict] : [kind, ...(id ? [id] : [])];
  return consent ? [...words, "--allow-exec-adapters"] : words;
}

/** A project, a person who edits it and a library that moves on. */
export class World {
  project = new Sandbox({}, { git: false });
  published = {};
  /** Each thing that the person wrote: its words, which are like no others, and its file. */
  written = [];
  /** The files that the person's editor has saved. */
  typed = new Set();

  /** Plays a story, with `around` running each command, the first update too. `env` is the machine's. */
  static play(story, around, env) {
    const world = new World(story, env);
    try {
      world.setUp();
      around(world, { kind: "update", consent: story.consent });
      // Every law would hold in a project that anamnesis refuses.
      expect(world.project.read("AGENTS.md")).toContain("- alpha 1");
      for (const { happenings, command } of story.rounds) {
        for (const { kind, ...details } of happenings) world[kind](details);
        around(world, command);
      }
    } finally {
      world.project.dispose();
    }
  }

  constructor({ bom, ending }, env) {
    Object.assign(this, { bom, ending, env });
  }

  setUp() {
    for (const [file, text] of Object.entries(OWN_FILES)) this.save(file, text, this.bom);
    for (const [id, { first }] of Object.entries(FRAGMENTS)) this.release(id, 1, first(id));
    this.project.agentfile(Object.keys(FRAGMENTS), {
      tools: ["claude-code", "codex"],
      settings: { backup_retention: 0 },
    });
  }

  /** Runs the built command. */
  run(words, { env } = {}) {
    const result = this.project.run([...words, "--library", this.project.library], { env: { ...this.env, ...env } });
    expect(result.output).not.toMatch(/internal-error|^usage /m);
    return result;
  }

  /** Runs one of a story's commands. */
  take(command, options) {
    return this.run(wordsFor(command), options);
  }

  save(file, text, bom = "") {
    this.project.write(file, bom + text.replaceAll("\n", this.ending));
    this.typed.add(file);
  }

  /** Changes a file as in an editor, which hides the BOM and the line endings. */
  change(file, edit) {
    if (!this.project.exists(file)) return;
    const [, bom, saved] = /^(\uFEFF?)([^]*)$/.exec(this.project.read(file));
    const text = edit(saved.replaceAll("\r\n", "\n"));
    if (text === undefined) this.project.remove(file);
    else this.save(file, text, bom);
  }

  newWords(file, fragment) {
    const words = `mine ${this.written.length}x`;
    this.written.push({ words, file, fragment });
    return words;
  }

  edit({ unit, ...change }) {
    const { file, fragment, edit } = UNITS[unit];
    this.change(file, (text) => edit(text, change, this.newWords(file, fragment)));
  }

  deleteUnit({ unit }) {
    this.change(UNITS[unit].file, UNITS[unit].remove);
  }

  writeOwn({ file, atEnd }) {
    this.change(file, (text) => withOwn(file, text, atEnd, this.newWords(file)));
  }

  publish({ id, ...change }) {
    const { version, content } = this.published[id];
    this.release(id, version + 1, FRAGMENTS[id].next(content, change, `${id} new in ${version + 1}`));
  }

  release(id, version, content) {
    this.published[id] = { version, content };
    const at = id === "beta" ? ".anamnesis/fragments/beta" : `../library/fragments/${id}`;
    this.project.fragment(id, "", { at, version, ...FRAGMENTS[id].manifest(content) });
    for (const [name, text] of Object.entries(FRAGMENTS[id].files(content))) this.save(`${at}/${name}`, text);
  }

  /** What the person wrote and is still where they wrote it. A copy in a derived unit does not count. */
  stillWritten() {
    return this.written.filter(
      ({ file, words }) => this.project.exists(file) && this.project.read(file).includes(words),
    );
  }
}
