import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { editAgentfile } from "../../src/sources/agentfile/file.js";
import { AGENTFILE } from "../../src/sources/agentfile/format.js";
import { readDocument } from "../../src/io/documents/pipeline.js";
import { spliceYaml } from "../../src/io/documents/yaml-splice.js";
import { fillYaml } from "../../src/engine/render/template.js";

const append = { kind: "append", path: ["f"], value: { id: "z" } };
const remove = (index) => ({ kind: "remove", path: ["f", index] });
const open = (text) => readDocument(AGENTFILE, "Agentfile", Buffer.from(text));

describe("an edit keeps every other byte", () => {
  test.each([
    ["f:\n  - v:   1   # one\n", { kind: "set", path: ["f", 0, "v"], value: 22 }, "f:\n  - v:   22   # one\n"],
    [
      "\uFEFFf: [{v: 1}]",
      { kind: "set", path: ["f", 0, "p", "k"], value: "a, b" },
      '\uFEFFf: [{v: 1, p: { k: "a, b" }}]',
    ],
    ["f:\n- id: a # one\n\n# next\ng: 1\n", append, "f:\n- id: a # one\n- id: z\n\n# next\ng: 1\n"],
    ["f:\r\n  - { id: a }", append, "f:\r\n  - { id: a }\r\n  - { id: z }"],
    ["f:\n  - id: |\n      a\ng: 1\n", append, "f:\n  - id: |\n      a\n  - id: z\ng: 1\n"],
    ["f: [ {id: a} ]\n", append, "f: [ {id: a}, { id: z } ]\n"],
    ["f: [\n  a, # one\n]\n", append, "f: [\n  a, # one\n  { id: z },\n]\n"],
    ["f: [\n  a # one\n]\n", append, "f: [\n  a, # one\n  { id: z }\n]\n"],
    ["f: []  # none\n", append, "f:  # none\n  - id: z\n"],
    ["\uFEFFg: 1 # last\n# end\n", append, "\uFEFFg: 1 # last\nf:\n  - id: z\n# end\n"],
    ['{"g": 1}', append, '{"g": 1, f: [{ id: z }]}'],
    [
      "f:\n  # about a\n  - id: a\n    v: 1\n  # about b\n  - id: b\n",
      remove(0),
      "f:\n  # about a\n  # about b\n  - id: b\n",
    ],
    ["f:\r\n  - a\r\n  - # dash - alone\r\n    id: b\r\ng: 1\r\n", remove(1), "f:\r\n  - a\r\ng: 1\r\n"],
    ["f:  # none\n  - id: z\ng: 1\n", remove(0), "f: []  # none\ng: 1\n"],
    ["f:\n- id: z", remove(0), "f: []"],
    ["f: [a, b, c]", remove(1), "f: [a, c]"],
    ["f: [a, b]", remove(1), "f: [a]"],
    ["f: [a]", remove(0), "f: []"],
    ["f: [\n  a, # one, two\n  b # three\n]\n", remove(1), "f: [\n  a # one, two\n]\n"],
    ["f: [\n  a,\n  b,\n]\n", remove(0), "f: [\n  b,\n]\n"],
  ])("%j with %j", (before, edit, after) => {
    expect(spliceYaml(before, [edit])).toBe(after);
  });

  test("adding and then removing an entry gives the same bytes, in any layout", () => {
    const layout = fc.record({
      collectionStyle: fc.constantFrom("any", "flow"),
      indent: fc.integer({ min: 2, max: 5 }),
      indentSeq: fc.boolean(),
      lineWidth: fc.constantFrom(0, 30, 80),
      defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
    });
    const property = fc.property(
      layout,
      fc.nat(3),
      fc.string({ unit: "binary" }),
      fc.constantFrom("\n", "\r\n"),
      (options, size, value, ending) => {
        const fragments = Array.from({ length: size }, (_, index) => ({
          id: `f${index}`,
          version: 1,
          params: { text: "two\nlines" },
        }));
        const text = stringify({ version: 1, project: { name: "a" }, fragments, tools: ["codex"] }, options).replaceAll(
          "\n",
          ending,
        );
        const added = editAgentfile(open(text), {
          kind: "append",
          path: ["fragments"],
          value: { id: "new", version: 1, params: { value } },
        });
        expect(parse(added.text).fragments.at(-1).params).toEqual({ value });
        expect(editAgentfile(added, { kind: "remove", path: ["fragments", size] }).text).toBe(text);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test("or is refused, where an anchor would spread it", () => {
    const text =
      "version: 1\nproject: {name: a}\ntools: [codex]\nfragments: [{id: a, version: &v 1}, {id: b, version: *v}]\n";
    expect(() => editAgentfile(open(text), { kind: "set", path: ["fragments", 0, "version"], value: 2 })).toThrow(
      "cannot be changed",
    );
  });
});

describe("a value in a YAML source", () => {
  const fill = (text, v) => fillYaml({ file: "a.yaml", text }, { project: "demo", params: { v } });

  test("stays data wherever it stands", () => {
    const text = `# {{ params.v }}\nplain: {{ params.v }}\npart: a {{ params.v }} b\nflow: [{{ params.v }}]\ndouble: "<{{ params.v }}>"\nsingle: '<{{ params.v }}>'\nblock: |\n  <{{ params.v }}>\nlast: 1\n`;
    const nasty = fc.string({
      unit: fc.constantFrom("a", " ", "\n", "\t", ": ", "#", '"', "'", "\\", ",", "]", "- ", "no", "1", "$&", "\u0085"),
    });
    const property = fc.property(nasty, (v) => {
      expect(parse(fill(text, v))).toEqual({
        plain: v,
        part: `a ${v} b`,
        flow: [v],
        double: `<${v}>`,
        single: `<${v}>`,
        block: `<${v}>\n`,
        last: 1,
      });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("keeps its type, and the source's layout", () => {
    expect(fill("a:   {{ params.v }}  # {{ project.name }}\n", [1, "no"])).toBe('a:   [1, "no"]  # demo\n');
  });
});
