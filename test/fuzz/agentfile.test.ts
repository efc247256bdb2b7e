import fc from "fast-check";
import { expect, test } from "vitest";
import { Document, isCollection, isScalar, parse, visit } from "yaml";
import { editAgentfile } from "../../src/sources/agentfile/file.js";
import { AGENTFILE } from "../../src/sources/agentfile/format.js";
import { readDocument } from "../../src/io/documents/pipeline.js";
import { withEdits } from "../../src/io/documents/values.js";
import { Refusal } from "../../src/findings/finding.js";
import { fuzz, mangled, notesIn, numbered, oneOf, pick, saved, soup } from "../support/fuzz.js";

const open = (text) => readDocument(AGENTFILE, "Agentfile", Buffer.from(text));
const words = soup("a", " ", "\n", ": ", " #", "- ", "'", '"', ",", "]", "}", "no", "1", "é", "\t", "|", "\u0085");
const params = fc.dictionary(oneOf("p", "q"), fc.oneof(words, oneOf(1, null, [], ["x"], { k: 1 })), {
  noNullPrototype: true,
});
const entry = (id) =>
  fc.record(
    { id: oneOf(id), version: oneOf(1), params, pinned: oneOf(true) },
    { requiredKeys: ["id", "version"], noNullPrototype: true },
  );
const values = fc
  .tuple(
    fc.tuple(entry("a"), entry("b"), entry("c")),
    fc.nat(3),
    oneOf(undefined, [], [{ id: "x", reason: "one\ntwo\n" }]),
    fc.shuffledSubarray(["version", "project", "tools", "fragments", "declined"], { minLength: 5 }),
  )
  .map(([entries, size, declined, order]) => {
    const all = { version: 1, project: { name: "n" }, tools: ["codex"], fragments: entries.slice(0, size), declined };
    return Object.fromEntries(order.flatMap((key) => (all[key] ? [[key, all[key]]] : [])));
  });

/** Gives each node a style, a comment or a blank line, as `dice` say. */
function written(value, dice, options) {
  const document = new Document(value, { aliasDuplicateObjects: false });
  let thrown = 0;
  const chance = (sides) => pick(dice, thrown++) % sides === sides - 1;
  visit(document, {
    Node(role, node) {
      if (isCollection(node) && chance(4)) node.flow = true;
      if (isScalar(node) && typeof node.value === "string" && chance(5))
        node.type = pick(["QUOTE_SINGLE", "QUOTE_DOUBLE", ...(role === "value" ? ["BLOCK_LITERAL"] : [])], thrown);
      if (role !== "key" && chance(6)) node.comment = " § - , :";
      if (role !== "value" && chance(8)) node.commentBefore = " §";
      if (role !== "value" && chance(9)) node.spaceBefore = true;
    },
  });
  return numbered(document.toString(options));
}

const layouts = fc.record({
  indent: oneOf(2, 4),
  indentSeq: fc.boolean(),
  lineWidth: oneOf(0, 30),
  flowCollectionPadding: fc.boolean(),
  directives: oneOf(null, true),
});
const texts = fc
  .tuple(values, fc.array(fc.nat(1000), { minLength: 40, maxLength: 40 }), layouts, fc.boolean())
  .map(([value, dice, options, endsLine]) => written(value, dice, options).slice(0, endsLine ? undefined : -1));

function isValid(text) {
  try {
    return Boolean(open(text));
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    expect(thrown.findings[0]).toMatchObject({ file: "Agentfile", line: expect.any(Number), hint: expect.any(String) });
    return false;
  }
}

/** The edits that the commands make. */
const editsFor = ({ fragments, declined = [] }, value) => [
  { kind: "append", path: ["fragments"], value: { id: "new", version: 1, params: { value } } },
  { kind: "append", path: ["declined"], value: { id: "new", reason: value } },
  { kind: "append", path: ["project", "scopes"], value: { path: "a b", overrides: { fragments_remove: ["a"] } } },
  { kind: "set", path: ["version"], value: 2 },
  ...declined.flatMap((_entry, index) => [
    { kind: "remove", path: ["declined", index] },
    { kind: "set", path: ["declined", index, "reason"], value },
  ]),
  ...fragments.flatMap((_entry, index) => [
    { kind: "remove", path: ["fragments", index] },
    { kind: "set", path: ["fragments", index, "version"], value: 12 },
    { kind: "set", path: ["fragments", index, "params", "p"], value },
  ]),
];

test("an edit of an Agentfile in any layout gives the value that was meant", () => {
  fuzz(saved(texts).filter(isValid), fc.nat(), words, (text, number, value) => {
    const before = open(text);
    const edit = pick(editsFor(before.value, value), number);
    const after = editAgentfile(before, edit).text;
    expect(parse(after), after).toEqual(withEdits(before.value, [edit]));
    // Only a comment on something that goes may go.
    if (edit.kind === "append" || edit.path.at(-1) === "version")
      for (const note of notesIn(text)) expect(after).toContain(note);
  });
});

test("any text is read as `yaml` reads it, or refused with a line and a hint", () => {
  fuzz(mangled(texts, [..."\n\t :-#&*!?|>[]{},'\"%@`".split(""), "<<: ", "---\n"]), (text) => {
    fc.pre(isValid(text));
    expect(open(text).value).toEqual(parse(text));
  });
});
