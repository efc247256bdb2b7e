import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeText } from "../../dist/index.js";
import { lines } from "../support/sandbox.js";

function suggest(base, ours, theirs) {
  const conflicts = mergeText({ base: lines(...base), ours: lines(...ours), theirs: lines(...theirs) }).hunks.filter(
    (hunk) => "base" in hunk,
  );
  expect(conflicts).toHaveLength(1);
  return conflicts[0].suggestions.map(({ kind, text }) => [kind, ...text.trimEnd().split("\n")]);
}

test("edits that only touch are both made", () => {
  expect(suggest(["red fox", "old dog"], ["grey fox", "old dog"], ["red fox", "lazy dog"])).toEqual([
    ["adjacent", "grey fox", "lazy dog"],
  ]);
});

test("edits to different words of a line are both made, in any script", () => {
  expect(suggest(["run npm test daily"], ["run pnpm test daily"], ["run npm test hourly"])).toEqual([
    ["words", "run pnpm test hourly"],
  ]);
  expect(suggest(["毎日テストを実行"], ["毎週テストを実行"], ["毎日テストを追加"])).toEqual([
    ["words", "毎週テストを追加"],
  ]);
});

test("two insertions come in either order, and an ordered list counts up again", () => {
  expect(suggest(["1. a"], ["1. a", "2. mine"], ["1. a", "2. yours", "3. more"])).toEqual([
    ["ours-first", "2. mine", "3. yours", "4. more"],
    ["theirs-first", "2. yours", "3. more", "4. mine"],
  ]);
});

test("a list that numbers every item 1 keeps that", () => {
  expect(suggest([], ["1. a", "1. b"], ["1. c"])[0]).toEqual(["ours-first", "1. a", "1. b", "1. c"]);
});

test("two inserted code blocks keep all of their fences", () => {
  expect(suggest([], ["```", "a", "```"], ["```", "b", "```"])[0]).toEqual([
    "ours-first",
    "```",
    "a",
    "```",
    "```",
    "b",
    "```",
  ]);
});

test("the larger is named where it contains the other", () => {
  expect(suggest(["use a"], ["use a, b"], ["use a, b, c"])).toEqual([["superset", "use a, b, c"]]);
});

test("content wins where the other side only re-wrapped or re-padded", () => {
  expect(suggest(["one two", "three"], ["one two three"], ["one 2", "three"])[0]).toEqual([
    "reformatted",
    "one 2",
    "three",
  ]);
  expect(suggest(["|a|b|"], ["|a|c|"], ["| a   | b   |"])).toEqual([
    ["reformatted", "|a|c|"],
    ["words", "| a   | c   |"],
  ]);
});

test("where the same words clash, either side can win and the rest is still merged", () => {
  expect(
    suggest(
      ["keep a log of every slow query"],
      ["write a log of every failed query"],
      ["keep a log of every costly query"],
    ),
  ).toEqual([["prefer-theirs", "write a log of every costly query"]]);
});

test("counts are added up, and versions and dates are not", () => {
  expect(suggest(["has 10 tools"], ["has 11 tools"], ["has 12 tools"])).toEqual([["counts", "has 13 tools"]]);
  expect(suggest(["needs v1.10 now"], ["needs v1.11 now"], ["needs v1.12 now"])).toEqual([]);
  expect(suggest(["as of 2026-01-10"], ["as of 2026-01-11"], ["as of 2026-01-12"])).toEqual([]);
});

test("a hunk has at most three suggestions, all different, in the file's line endings and from the sides' words", () => {
  const text = fc
    .array(fc.array(fc.constantFrom("a", "b", "c", "d", "-", "|"), { maxLength: 5 }), { maxLength: 5 })
    .map((rows) => rows.map((words) => `${words.join(" ")}\r\n`).join(""));
  const property = fc.property(text, text, text, (base, ours, theirs) => {
    for (const hunk of mergeText({ base: `top\r\n${base}`, ours: `top\r\n${ours}`, theirs: `top\r\n${theirs}` })
      .hunks) {
      const texts = hunk.suggestions?.map((suggestion) => suggestion.text) ?? [];
      expect(texts.length).toBeLessThanOrEqual(3);
      expect(new Set(texts).size).toBe(texts.length);
      for (const each of texts) expect(each).toMatch(/^(?:[a-d |-]*\r\n)*$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
