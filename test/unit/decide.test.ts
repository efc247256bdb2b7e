import { expect, test } from "vitest";
import { decide } from "../../src/engine/plan/decide.js";

const version = (text) =>
  text === undefined || text === "lost"
    ? text
    : { text: `${text}\n`, line: 1, ...(text === "<<<" && { conflictLine: 1 }) };
const none = undefined;

test.each([
  ["a", "<<<", "<<<", "conflict"],
  ["a", "<<<", none, "conflict"],
  ["a", "b", "b", "none"],
  [none, "b ", "b", "none"],
  ["a", none, none, "none"],
  [none, none, "a", "create"],
  [none, "a", none, "none"],
  ["a", "a  ", none, "remove"],
  ["a", "b", none, "release"],
  ["lost", "a", none, "release"],
  ["a", none, "b", "restore"],
  ["lost", none, "b", "restore"],
  [none, "a", "b", "conflict"],
  ["lost", "a", "b", "conflict"],
  ["a", "a", "b", "update"],
  ["a", "a", "a  ", "update"],
  ["a", "b", "a", "keep"],
  ["a", "b", "c", "merge"],
])("base %j, ours %j, theirs %j: %s", (base, ours, theirs, action) => {
  expect(decide({ base: version(base), ours: version(ours), theirs: version(theirs), deletionKept: false })).toBe(
    action,
  );
});
