// Compares our verdicts with those of the tools whose formats we read. Usage: verdicts.js FOLDER
// FOLDER holds intentloom/ and deepschema/, each with its files and a SOURCES.tsv that gives the expected verdicts.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));
const folder = resolve(process.argv[2]);

const run = (cwd, args, input) =>
  spawnSync(process.execPath, [COMMAND, ...args], { cwd, input, encoding: "utf8" }).stdout;

function verdictsIn(name) {
  const [head, ...rows] = fs
    .readFileSync(join(folder, name, "SOURCES.tsv"), "utf8")
    .trim()
    .split("\n");
  const column = head.split("\t").indexOf("expected verdict");
  return rows
    .map((row) => row.split("\t"))
    .map((cells) => ({ file: cells[0], expected: cells[column] }))
    .filter(({ expected }) => expected !== "supporting file");
}

function tally(name, pairs) {
  const differing = pairs.filter(({ expected, actual }) => expected !== actual);
  for (const { file, expected, actual } of differing)
    console.log(`${file}\n  theirs: ${expected}\n  ours:   ${actual}`);
  console.log(`${name}: ${pairs.length - differing.length} of ${pairs.length} verdicts are the same.`);
}

function intentloom({ file, expected }) {
  const [label, type, catalog] = /^(\S+)( \(catalog policy\))?/.exec(expected);
  const policy = catalog ? ["--skill-policy", "catalog"] : [];
  const [result] = JSON.parse(
    run(join(folder, "intentloom"), ["validate", file, "--type", type, "--strict", "--json", ...policy]),
  ).results;
  const errors = [...result.structuralErrors, ...result.semanticErrors].map(
    ({ code, fieldPath }) => code + (fieldPath && `@${fieldPath}`),
  );
  return { file, expected, actual: `${label} ${result.status}${errors.length > 0 ? `: ${errors.join(", ")}` : ""}` };
}

function hookVerdict(root, file) {
  const payload = { hook_event_name: "PostToolUse", tool_name: "Write", cwd: root, tool_input: { file_path: file } };
  const context =
    JSON.parse(run(root, ["hook"], JSON.stringify(payload)) || "{}").hookSpecificOutput?.additionalContext ?? "";
  const name = /schemas\/(\w+)\/deepschema/.exec(context)?.[1];
  if (!name) return "no schema matches";
  const failures = (context.match(/(?<=: )FAIL: .*/g) ?? []).map((line) => line.slice(0, 40).trim());
  return `matches ${name}; hook ${context.includes("CRITICAL:") ? `FAILS: ${failures.join(" | ")}` : "passes"}`;
}

/** The record cuts long output, so the start of each failure is compared. */
const shortly = (verdict) => verdict.replace(/FAIL: [^|]*?(?= \||$)/g, (line) => line.slice(0, 40).trim());

function deepschema(root, { file, expected }) {
  const path = file.replace(/^[^/]+\//, "");
  if (expected === "valid manifest")
    return [
      { file, expected, actual: `${JSON.parse(run(root, ["validate", path, "--json"])).results[0].status} manifest` },
    ];
  const [here, to, there] = expected.split(/ \(stale matcher\); when moved to (\S+) \(with GNU awk\): /);
  const pairs = [{ file, expected: shortly(here), actual: hookVerdict(root, path) }];
  if (to === undefined) return pairs;
  const moved = to + path.split("/").at(-1);
  fs.cpSync(join(root, path), join(root, moved));
  return [...pairs, { file: moved, expected: shortly(there), actual: hookVerdict(root, moved) }];
}

tally("Intentloom", verdictsIn("intentloom").map(intentloom));
const root = fs.mkdtempSync(join(tmpdir(), "anamnesis-"));
fs.cpSync(join(folder, "deepschema/outfitter"), root, { recursive: true });
tally(
  "DeepSchema",
  verdictsIn("deepschema").flatMap((row) => deepschema(root, row)),
);
fs.rmSync(root, { recursive: true });
