import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseYaml, parseYamlInFull } from "../../src/io/documents/yaml.js";

const PIECES = [
  "a;b c;1;0x1F;0o7;0b1;1_0;1e3;.5;+1;-0;.inf;~;null;True;no;2020-01-01;<<;__proto__;한",
  `: ;: ;:;\n;\n;\n  ;\n ;\n    ;- ;- ;-; ; #;#;[;];{;};, ;";';\\;|;>;|-;>+;@;\`;{{;}}`,
].flatMap((group) => group.split(";"));

const piece = fc.constantFrom(...PIECES);
const sound = fc
  .tuple(fc.jsonValue({ maxDepth: 3, stringUnit: piece }), fc.constantFrom("block", "flow", "any"))
  .map(([value, collectionStyle]) => stringify({ a: value }, { collectionStyle, lineWidth: 30 }));
const slipped = fc
  .tuple(sound, fc.nat(), fc.nat(2), piece)
  .map(([text, at, cut, added]) => text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut));
const soup = fc.array(piece, { maxLength: 14 }).map((pieces) => pieces.join(""));

test("the quick reader and the full one agree on every text", () => {
  const outcome = ({ value, problems }) => (problems ? "refused" : { value });
  const property = fc.property(fc.oneof(sound, slipped, soup), (text) => {
    expect(outcome(parseYaml(text))).toEqual(outcome(parseYamlInFull(text)));
  });
  fc.assert(property, { seed: Number(process.env.LAW_SEED ?? 1), numRuns: Number(process.env.LAW_RUNS ?? 2000) });
});
