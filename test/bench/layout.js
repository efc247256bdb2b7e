// Whether formatters keep the wording of real Markdown, and whether edits change it.
// Usage: node test/bench/layout.js FOLDER|CORPUS [--markdownlint EXECUTABLE] [--every N] [--verbose]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";
import { format } from "prettier";
import { readCorpus } from "./corpus.js";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { markdownlint: { type: "string" }, every: { type: "string", default: "1" }, verbose: { type: "boolean" } },
});
const [path] = positionals;
if (!path) throw new Error("Give a folder of Markdown files, or a corpus of merges.");

const scratch = fs.mkdtempSync(join(tmpdir(), "anamnesis-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
buildSync({
  stdin: {
    contents: ["layout/wording", "layout/merge", "merge/three-way", "merge/trailing-space"]
      .map((name) => `export * from "./${name}.js";`)
      .join(""),
    resolveDir: fileURLToPath(new URL("../../src/units", import.meta.url)),
  },
  bundle: true,
  platform: "node",
  outfile: join(scratch, "layout.cjs"),
});
const { default: layout } = await import(pathToFileURL(join(scratch, "layout.cjs")).href);
const { toWording, mergeAcrossLayout, mergeKeepingSpace, cleanText, mapSides } = layout;

const toPlain = (text) =>
  text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=[^\n])$/, "\n");
const sample = (items) => items.filter((_item, index) => index % Number(options.every) === 0);
const isAlike = (a, b) => toWording(a).join("\n") === toWording(b).join("\n");
const prettify = (text, proseWrap) =>
  format(text, { parser: "markdown", proseWrap, embeddedLanguageFormatting: "off" });

const merges = fs.statSync(path).isDirectory()
  ? []
  : sample(readCorpus(path)).map(({ base, ours, theirs }) => mapSides({ base, ours, theirs }, toPlain));
const listFiles = () =>
  fs
    .readdirSync(path, { recursive: true })
    .filter((name) => /\.mdc?$/.test(name) && fs.lstatSync(join(path, name)).isFile())
    .toSorted();
const texts =
  merges.length > 0
    ? [...new Set(merges.map(({ base }) => base))]
    : sample(listFiles()).map((name) => toPlain(fs.readFileSync(join(path, name), "utf8")));

const started = performance.now();
for (const text of texts) toWording(text);
const megabytes = Buffer.byteLength(texts.join("")) / 1e6;
console.log(`${texts.length} texts, ${megabytes.toFixed(1)} MB, in ${Math.round(performance.now() - started)} ms`);

function lint() {
  const names = texts.map((_text, index) => join(scratch, `${index}.md`));
  names.forEach((name, index) => fs.writeFileSync(name, texts[index]));
  const env = { PATH: process.env.PATH, HOME: scratch };
  const { error } = spawnSync(options.markdownlint, ["--fix", "*.md"], { cwd: scratch, env, stdio: "ignore" });
  if (error) throw error;
  return names.map((name) => fs.readFileSync(name, "utf8"));
}

/** Counts the texts that differ by the kind of block at which they first do. */
function reportFormatter(name, formatted) {
  const kinds = {};
  texts.forEach((text, index) => {
    const [before, after] = [text, formatted[index]].map((each) => [...toWording(each), "end"]);
    const at = before.findIndex((line, position) => line !== after[position]);
    if (at < 0) return;
    const kind = [...new Set([before[at], after[at]].map((line) => /[a-z]+/.exec(line)[0]))].join(" to ");
    kinds[kind] = (kinds[kind] ?? 0) + 1;
    if (!options.verbose) return;
    const from = Math.max(0, before[at].split("").findIndex((char, offset) => char !== after[at][offset]) - 40);
    for (const side of [before, after]) console.log(`  ${index} ${JSON.stringify(side[at].slice(from, from + 110))}`);
  });
  const same = Object.values(kinds).reduce((rest, count) => rest - count, texts.length);
  console.log(`${name}: ${same} of ${texts.length} keep their wording`, kinds);
}

for (const wrap of ["preserve", "always", "never"])
  reportFormatter(`prettier --prose-wrap ${wrap}`, await Promise.all(texts.map((text) => prettify(text, wrap))));
if (options.markdownlint) reportFormatter("markdownlint --fix", lint());

let seed = 1;
const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
const EDITS = [
  [/\p{L}+/gu, () => ""],
  [/\p{L}+/gu, (word) => `${word} not`],
  [/\p{L}+/gu, (word) => `${word}s`],
  [/(?<= )\p{L}+(?= )/gu, (word) => `*${word}*`],
  [/(\p{L}+) (?!\1)\p{L}+/gu, (words) => words.split(" ").toReversed().join(" ")],
  [/(?<=\p{L}) (?=\p{L})/gu, () => "\n\n"],
  // A number that a list could own is left out, and so is an operator that could be a bullet.
  [/\d+(?![\d.)])/g, (number) => `${number}0`],
  [/(?<=\w )[-+*/<>=](?= \w)/g, (sign) => (sign === "+" ? "-" : "+")],
];

let edits = 0;
let missed = 0;
for (const text of texts) {
  for (const [pattern, edit] of EDITS) {
    const matches = [...text.matchAll(pattern)];
    for (let round = 0; round < Math.min(3, matches.length); round++) {
      const { 0: found, index } = pick(matches);
      edits++;
      if (!isAlike(text, text.slice(0, index) + edit(found) + text.slice(index + found.length))) continue;
      missed++;
      console.log(
        "  taken for layout:",
        JSON.stringify([text.slice(Math.max(0, index - 30), index + 30), edit(found)]),
      );
    }
  }
}
console.log(`random edits taken for layout: ${missed} of ${edits}`);

// Formatting our side should leave a clean merge clean, and its wording as it was.
const totals = { merges: 0, "clean by line": 0, "clean across layout": 0, "with other wording": 0 };
for (const sides of merges) {
  const expected = cleanText(mergeKeepingSpace(sides));
  const ours = await prettify(sides.ours, "always");
  if (expected === undefined || !isAlike(ours, sides.ours)) continue;
  totals.merges++;
  if (cleanText(mergeKeepingSpace({ ...sides, ours })) !== undefined) totals["clean by line"]++;
  const merged = cleanText(mergeAcrossLayout({ ...sides, ours }));
  if (merged !== undefined) totals["clean across layout"]++;
  if (merged !== undefined && !isAlike(merged, expected)) totals["with other wording"]++;
}
if (merges.length > 0) console.log(totals);
process.exitCode = missed > 0 ? 1 : 0;
