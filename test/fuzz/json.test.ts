import fc from "fast-check";
import { expect, test } from "vitest";
import { spliceJson } from "../../src/io/documents/json-splice.js";
import { readJsoncValue, parseJson } from "../../src/io/documents/json.js";
import { isRecord, valueAt, withEdits } from "../../src/io/documents/values.js";
import { fuzz, joined, mangled, notesIn, numbered, oneOf, pathsIn, pick, plainly, saved } from "../support/fuzz.js";

const keys = oneOf("a", "b", "hooks", "0", "", "a/b", "__proto__", "한", 'q"');
const scalars = oneOf("1", "-0.5e3", "null", "true", '""', '"// no"', '"/* no */"', '"a,]}"', '"\\":"', '"\u2028"');

/** JSON with `gap` between any two tokens. */
function documentsWith(gap, lastComma) {
  const list = (open, items, close) =>
    items.chain((all) => joined(open, gap, all.join(","), all.length > 0 ? lastComma : "", gap, close));
  const { object } = fc.letrec((tie) => ({
    value: joined(gap, fc.oneof({ maxDepth: 3 }, scalars, tie("array"), tie("object")), gap),
    array: list("[", fc.array(tie("value"), { maxLength: 3 }), "]"),
    object: list(
      "{",
      fc
        .uniqueArray(fc.tuple(keys, gap, gap, tie("value")), { maxLength: 3, selector: ([key]) => key })
        .map((pairs) =>
          pairs.map(([key, before, after, value]) => [before, JSON.stringify(key), after, ":", value].join("")),
        ),
      "}",
    ),
  }));
  return joined(gap, object, gap);
}

const gaps = oneOf("", "", "", " ", "\n", "\n  ", "\n\t", "\n\n", "/* § */", " // §,\n", "\n  // §\n  ", "/* §\n, */");
const files = saved(documentsWith(gaps, oneOf("", "", ",")).map(numbered));
const values = oneOf(1, "x\n", [], {}, [1, { a: [] }], { a: { b: "é" } });

function editOf(document, [number, kind, key, value]) {
  const path = pick(pathsIn(document), number);
  const found = valueAt(document, path);
  if (kind === "add" && Array.isArray(found)) return { kind: "append", path, value };
  if (isRecord(found) && (kind === "add" || path.length === 0)) return { kind: "set", path: [...path, key], value };
  return { kind: kind === "remove" ? kind : "set", path, value };
}

test("edits of JSON with comments give the value that was meant, and keep every comment", () => {
  const edits = fc.array(fc.tuple(fc.nat(), oneOf("add", "set", "remove"), keys, values), {
    minLength: 1,
    maxLength: 3,
  });
  fuzz(files, edits, (original, steps) => {
    let text = original;
    for (const step of steps) {
      const before = plainly(readJsoncValue(text));
      const edit = editOf(before, step);
      text = spliceJson(text, edit);
      expect(JSON.stringify(readJsoncValue(text)), text).toBe(JSON.stringify(withEdits(before, [edit])));
      expect(notesIn(text)).toEqual(notesIn(original));
      expect(text.startsWith("\uFEFF")).toBe(original.startsWith("\uFEFF"));
    }
  });
});

test("strict JSON is accepted as JSON.parse accepts it, but for a key that is there twice", () => {
  const texts = documentsWith(oneOf("", " ", "\n"), "");
  fuzz(mangled(texts, [...'{}[],:"\\0.\t\v\f\u00a0\u2028'.split(""), '"a":1,', "//", "\\u00"]), (text) => {
    const { value, problems } = parseJson(text);
    if (!problems) expect(value).toEqual(JSON.parse(text));
    else if (problems.some(({ code }) => code === "json-malformed"))
      expect(() => JSON.parse(text)).toThrow(SyntaxError);
    else expect(problems[0].code).toBe("json-duplicate-key");
  });
});
