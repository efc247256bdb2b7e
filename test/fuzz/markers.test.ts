import { Parser } from "commonmark";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toPlainText, toLines } from "../../src/io/documents/text.js";
import { attempt, Refusal } from "../../src/findings/finding.js";
import { parseManagedFile, spliceUnits } from "../../src/units/managed-file.js";
import { markdownFormat } from "../../src/units/markdown.js";
import { END_MARKER, scanMarkers, startMarker } from "../../src/units/markers.js";
import { fuzz, fuzzAsync, joined, mangled, oneOf, pick, saved } from "../support/fuzz.js";

const margins = oneOf("", "", "", "", " ", "  ", "   ", "    ", "\t", "- ", "1. ", "  - ", "-\t", "* * ", "> ");
const proseLines = joined(
  margins,
  oneOf(
    "",
    "",
    "Text",
    "Text",
    "# Title",
    "```",
    "```",
    "```js",
    "````",
    "~~~",
    "``` `",
    "*",
    "---",
    "\u2028",
    "\u00a0",
  ),
);
const prose = fc.array(joined(proseLines, "\n"), { maxLength: 5 }).map((all) => all.join(""));
const regionOf = (key) =>
  joined(oneOf("", "", "  "), startMarker(key, `${key}@1`), "\n", prose, oneOf("", "", "  "), END_MARKER, "\n");
const documents = joined(prose, fc.oneof(oneOf(""), regionOf("a")), prose, fc.oneof(oneOf(""), regionOf("c")), prose);
const files = saved(
  fc.oneof(
    documents,
    documents.map((text) => text.trimEnd()),
  ),
  ["\n", "\r\n", "\r"],
);

function unitsIn(text) {
  try {
    return Object.fromEntries(Array.from(markdownFormat.read(text, "f"), ([key, unit]) => [key, unit.text]));
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    for (const finding of thrown.findings) {
      expect(finding.code).toBe("broken-markers");
      expect(toLines(toPlainText(text))[finding.line - 1]).toContain("anamnesis:region");
    }
    return undefined;
  }
}

/** Undefined if it is refused, which only a fence that is left open can cause. */
async function splice(text, key, edit) {
  const result = await attempt(() =>
    spliceUnits(parseManagedFile("markdown", "f", Buffer.from(text)), "f", new Map([[key, edit]]), ["a", "b", "c"]),
  );
  if (!(result instanceof Refusal)) return result;
  expect(result.findings[0].code).toBe("body-invalid");
  expect(text + edit.content?.text).toEqual(expect.stringMatching(/```|~~~/));
  return undefined;
}

const worded = (text) => toLines(toPlainText(text)).filter((line) => /\S/.test(line));

test("any text is read, or refused at a marker's line", () => {
  fuzz(mangled(files, ["\n", "\r", "-->", "<!--", "```", " ", "=", "\uFEFF"]), (text) => {
    fc.pre(unitsIn(text) !== undefined);
    expect(markdownFormat.splice(text, new Map(), [])).toBe(text);
  });
});

test("a marker counts unless CommonMark takes it for fenced code", () => {
  fuzz(prose, oneOf("", "  "), (text, margin) => {
    const whole = `${text}${margin}${END_MARKER}\n`;
    const walker = new Parser().parse(whole).walker();
    let isFenced = false;
    for (let step = walker.next(); step; step = walker.next())
      isFenced ||= step.node.type === "code_block" && step.node.info !== null && step.node.literal.includes(END_MARKER);
    expect(scanMarkers(toLines(whole)).broken).toHaveLength(isFenced ? 0 : 1);
  });
});

test("a sound body reads back wherever it is written, and so do the other regions", async () => {
  await fuzzAsync(files, oneOf("a", "b", "c"), prose, async (text, key, written) => {
    const [before, body] = [unitsIn(text), markdownFormat.normalise(written)];
    fc.pre(before && !markdownFormat.flaw(body));
    const after = await splice(text, key, { kind: "write", content: { text: body, label: "x@2" } });
    // Only a marker that somebody has indented can end up in the body's last list item.
    if (after === undefined) expect(text).toContain(" <!--");
    else expect(unitsIn(after)).toEqual({ ...before, [key]: body });
  });
});

test.each(["remove", "release"])("to %s a region leaves the others, and the user's lines", async (kind) => {
  await fuzzAsync(files, fc.nat(), async (text, number) => {
    const before = unitsIn(text);
    fc.pre(before && Object.keys(before).length > 0);
    const key = pick(Object.keys(before), number);
    const { start, end } = scanMarkers(toLines(toPlainText(text))).regions.find((region) => region.key === key);
    const staying = toLines(toPlainText(text)).filter((_line, at) =>
      kind === "remove" ? at < start || at > end : at !== start && at !== end,
    );
    const after = await splice(text, key, { kind });
    fc.pre(after !== undefined);
    expect(worded(after)).toEqual(worded(staying.join("\n")));
    const { [key]: _gone, ...others } = before;
    expect(unitsIn(after)).toMatchObject(others);
    expect(unitsIn(after)).not.toHaveProperty(key);
  });
});
