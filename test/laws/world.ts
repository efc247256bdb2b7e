import fc from "fast-check";
import { check } from "../../src/commands/check/command.js";
import { diff } from "../../src/commands/diff.js";
import { add, remove } from "../../src/commands/add-remove/command.js";
import { keepOrRestore } from "../../src/commands/keep-restore.js";
import { status } from "../../src/commands/status/command.js";
import { undo } from "../../src/commands/undo.js";
import { update } from "../../src/commands/update/command.js";
import { attempt } from "../../src/findings/refusal.js";
import { lines, Sandbox } from "../support/sandbox.js";

/** `alpha` comes from a library, `beta` from the project, and `gamma` is a whole file. */
const IDS = ["alpha", "beta", "gamma"];
const WHOLE_FILE = ".anamnesis/ontology/gamma.yaml";
const id = fc.constantFrom(...IDS);
const lineChange = { id, at: fc.nat(8), how: fc.constantFrom("insert", "replace", "delete") };
const step = (kind, fields = {}, weight = 1) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true }),
});

export const steps = fc.array(
  fc.oneof(
    step("edit", lineChange, 6),
    step("prose", { atEnd: fc.boolean() }),
    step("deleteUnit", { id }),
    step("publish", lineChange, 6),
    step("update", { onConflict: fc.constantFrom("skip", "skip", "ours", "theirs", "markers") }, 6),
    step("keep", {}, 2),
    step("restore", { id }),
    step("undo", {}, 3),
    step("remove", { id }),
    step("add", { id }),
  ),
  { minLength: 6, maxLength: 16, size: "max" },
);

export const savedAs = fc.record({ bom: fc.constantFrom("", "\uFEFF"), ending: fc.constantFrom("\n", "\r\n") });

export const WRITING = ["update", "keep", "restore", "undo", "remove", "add"];

const changed = (texts, { at, how }, line) =>
  texts.toSpliced(at % (texts.length + 1), how === "insert" ? 0 : 1, ...(how === "delete" ? [] : [line]));

/** A project, a person who edits it and a library that moves on. Commands run in this process, for speed. */
export class World {
  project = new Sandbox({}, { git: false });
  flags = { projectRoot: this.project.root, library: [this.project.library] };
  sources = Object.fromEntries(
    IDS.map((name) => [name, { version: 1, texts: [1, 2, 3, 4, 5, 6, 7].map((n) => `- ${name} ${n}`) }]),
  );
  written = 0;

  static async run(saved, play) {
    const world = new World();
    world.ending = saved.ending;
    try {
      world.project.write(
        "AGENTS.md",
        saved.bom +
          world.saved(lines("# Notes\t", "", "<!-- other:begin -->", "```", "<!-- /anamnesis:region -->", "```")),
      );
      for (const name of IDS) world.publish(name);
      world.project.agentfile(IDS, { tools: ["claude-code"], settings: { backup_retention: 0 } });
      await world.take({ kind: "update" });
      return await play(world);
    } finally {
      world.project.dispose();
    }
  }

  saved(text) {
    return text.replaceAll("\n", this.ending);
  }

  publish(name) {
    const { version, texts } = this.sources[name];
    const manifest = { version, ...(name === "gamma" && { capabilities: [{ type: "ontology", source: "text.md" }] }) };
    this.project[name === "beta" ? "fragment" : "publish"](name, this.saved(lines(...texts)), manifest);
  }

  /** Replaces a unit's lines, or with undefined deletes the unit, as a person would in an editor. */
  editUnit(name, edit) {
    const file = name === "gamma" ? WHOLE_FILE : "AGENTS.md";
    if (!this.project.exists(file)) return;
    if (name === "gamma" && !edit) return this.project.remove(file);
    const unit =
      name === "gamma"
        ? /^()([^]*)()$/
        : new RegExp(`(<!-- anamnesis:region id=${name} .*\\r?\\n)([^]*?)(<!-- /anamnesis:region -->\\r?\\n)`);
    const rewrite = (_all, start, body, end) =>
      edit ? start + this.saved(lines(...edit(body.split(/\r?\n/).slice(0, -1)))) + end : "";
    this.project.write(file, this.project.read(file).replace(unit, rewrite));
  }

  /** Takes one step. For a command, gives its exit code. */
  async take({ kind, id: name, ...details }) {
    const { flags, project } = this;
    const mine = `- mine ${this.written++}.`;
    const commands = {
      update: () => update([], { ...flags, apply: true, ...details }),
      keep: () => keepOrRestore("keep", [], flags),
      restore: () => keepOrRestore("restore", [name], flags),
      undo: () => undo(undefined, flags),
      remove: () => remove([name], flags),
      add: () => add([name], flags),
      check: () => check(flags),
      status: () => status(flags),
      diff: () => diff([], flags),
      dryRun: () => update([], flags),
      backups: () => undo(undefined, { ...flags, list: true }),
    };
    if (kind === "edit") this.editUnit(name, (texts) => changed(texts, details, mine));
    else if (kind === "deleteUnit") this.editUnit(name);
    else if (kind === "prose") {
      const line = this.saved(`${mine}\n`);
      project.write(
        "AGENTS.md",
        details.atEnd ? project.read("AGENTS.md") + line : project.read("AGENTS.md").replace(/(?<=\n)/, line),
      );
    } else if (kind === "publish") {
      const { version, texts } = this.sources[name];
      this.sources[name] = { version: version + 1, texts: changed(texts, details, `- ${name} new in ${version + 1}`) };
      this.publish(name);
    } else {
      const report = await attempt(commands[kind]);
      return report.exitCode ?? Number(report.findings.some(({ severity }) => severity === "error"));
    }
    return undefined;
  }

  /** The lines that the person wrote and that are still in the project. */
  personsLines() {
    const { "AGENTS.md": agents = "", [WHOLE_FILE]: whole = "" } = this.project.snapshot();
    return (agents + whole).match(/- mine \d+\./g) ?? [];
  }
}
