import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { parseToml, readTomlValue } from "../../src/io/documents/toml.js";
import { isRecord, valueAt, withEdits } from "../../src/io/documents/values.js";
import { tomlFormat } from "../../src/units/entries.js";
import { fuzz, joined, mangled, notesIn, numbered, oneOf, pathsIn, pick, plainly, saved } from "../support/fuzz.js";

const key = oneOf("a", "b", "c", "d", "'e'", '"x.y"', "0");
const dotted = fc.oneof(key, key, joined(key, oneOf(".", " . "), key), joined(key, ".", key, ".", key));
const scalars = oneOf("1", "true", "'# no'", '"]"', '"""\n[a]\n"""', "[]", "[ 1, # §\n  2,\n]", "[{ a = 1 }]");
const { pair } = fc.letrec((tie) => ({
  pair: joined(dotted, oneOf(" = ", "="), fc.oneof({ maxDepth: 2 }, scalars, scalars, tie("table"))),
  table: fc.array(tie("pair"), { maxLength: 2 }).map((pairs) => `{ ${pairs.join(", ")} }`),
}));
const header = fc.oneof(joined("[", dotted, "]"), joined("[ ", dotted, " ]"), joined("[[", dotted, "]]"));
const line = joined(oneOf("", "", "  "), fc.oneof(pair, pair, header, oneOf("")), oneOf("", "", " # §"));
const texts = fc.array(line, { maxLength: 6 }).chain((all) => joined(numbered(all.join("\n")), oneOf("", "\n")));

/** By another parser than ours. */
function meaningOf(text) {
  try {
    return plainly(parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

/** TOML cannot keep a table that only its children imply. */
const pruned = (value) =>
  isRecord(value)
    ? Object.fromEntries(
        Object.entries(value)
          .map(([name, inner]) => [name, pruned(inner)])
          .filter(([, inner]) => JSON.stringify(inner) !== "{}"),
      )
    : value;

function editOf(document, [number, kind, names, value]) {
  const inTables = pathsIn(document).filter((path) => path.every((step) => typeof step === "string"));
  const path = pick(inTables, number);
  const isTable = isRecord(valueAt(document, path));
  if (isTable && (kind === "add" || path.length === 0)) return { kind: "set", path: [...path, ...names], value };
  return { kind: kind === "remove" ? kind : "set", path, value };
}

test("edits of TOML give the value that was meant, and keep every comment", () => {
  const step = fc.tuple(
    fc.nat(),
    oneOf("add", "set", "remove"),
    oneOf(["new"], ["new", "한 글"]),
    oneOf(7, "x\n", [1, "]"], { k: 1 }, { k: { l: "m" } }),
  );
  fuzz(saved(texts).filter(meaningOf), step, (text, chosen) => {
    const edit = editOf(meaningOf(text), chosen);
    const after = tomlFormat.edit(text, "f.toml", [edit]);
    expect(pruned(meaningOf(after)), after).toEqual(pruned(withEdits(meaningOf(text), [edit])));
    expect(notesIn(after)).toEqual(notesIn(text));
  });
});

test("any text is read as another parser reads it, or refused with a position", () => {
  fuzz(fc.oneof(texts, mangled(texts, "[]{}=.,\"'#\n\\".split(""))), (text) => {
    const { problems } = parseToml(text);
    expect(problems?.[0].offset ?? 0).toBeLessThanOrEqual(text.length);
    fc.pre(!problems && meaningOf(text) !== undefined);
    expect(plainly(readTomlValue(text))).toEqual(meaningOf(text));
  });
});
