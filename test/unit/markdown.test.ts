import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markdownFormat } from "../../src/units/markdown.js";
import { lines, region } from "../support/sandbox.js";

const write = (id, text = "Body\n") => [id, { kind: "write", content: { text, label: `${id}@1` } }];
const splice = (text, ...edits) => markdownFormat.splice(text, new Map(edits), ["a", "b", "c"]);
const [A, B, C] = ["a", "b", "c"].map((id) => region(id, "Body\n"));

describe("a marker after", () => {
  test.each([
    ["a closed fence", lines("```", "x", "```"), true],
    ["a longer fence that holds a shorter one", lines("````", "```", "````"), true],
    ["tildes that hold backticks", lines("~~~", "```", "~~~"), true],
    ["a fence that opens on a list item's line", lines("- ```sh", "  x", "  ```"), true],
    ["a fence that ends with its list item", lines("1. Step", "", "    ```", "    x", ""), true],
    ["inline code in three backticks", lines("```x``` y"), true],
    ["indented code", lines("    ```", ""), true],
    ["a quoted fence", lines("> ```", ""), true],
    ["an open fence", lines("```"), false],
    ["a closing fence with text after it", lines("```", "``` x"), false],
    ["a closing fence that is indented too far", lines("```", "\t```"), false],
  ])("%s counts: %j %s", (_name, before, counts) => {
    expect(markdownFormat.read(before + A, "f").has("a")).toBe(counts);
  });
});

test.each([
  ["a lone end marker", `x\n${A.slice(A.lastIndexOf("<!--"))}`, 2],
  ["a duplicate", A + A, 6],
  ["a nested region", A.replace("Body\n", B), 1],
])("%s is broken", (_name, text, line) => {
  expect(() => markdownFormat.read(text, "f")).toThrow(
    expect.objectContaining({
      findings: expect.arrayContaining([expect.objectContaining({ code: "broken-markers", line })]),
    }),
  );
});

describe("a new region", () => {
  test("goes in order among the regions that end the file", () => {
    expect(splice(`Text\n\n${B}`, write("c"), write("a"))).toBe(`Text\n\n${A}\n${B}\n${C}`);
  });

  test("goes after the user's text, and moves no other", () => {
    expect(splice(`${C}\nText\n`, write("a"))).toBe(`${C}\nText\n\n${A}`);
  });

  test("first closes a fence that the file leaves open", () => {
    expect(splice("~~~~sh\nx", write("a"))).toBe(`~~~~sh\nx\n~~~~\n\n${A}`);
  });
});

test("removing a region never joins two paragraphs", () => {
  expect(splice(`One\n\n${A}Two\n`, ["a", { kind: "remove" }])).toBe("One\n\nTwo\n");
});

test("adding regions and removing them in any order gives the user's bytes back", () => {
  const line = fc.constantFrom("", "Text", "\t- 목록  ", "<!-- other:begin -->", "```\ncode\n```", "=======");
  const property = fc.property(
    fc.constantFrom("", "\uFEFF"),
    fc.array(line),
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.shuffledSubarray(["a", "b", "c"]),
    (bom, texts, ending, ids) => {
      const saved = bom + lines(...texts).replaceAll("\n", ending);
      const added = ids.reduce((text, id) => splice(text, write(id)), saved);
      expect(added.startsWith(saved)).toBe(true);
      expect([...markdownFormat.read(added, "f").keys()]).toEqual(ids.toSorted());
      expect(ids.reduce((text, id) => splice(text, [id, { kind: "remove" }]), added)).toBe(saved);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
