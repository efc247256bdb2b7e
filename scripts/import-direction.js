// Imports point down this list, or along a row without cycles. Usage: import-direction.js [SOURCE_FOLDER]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const ROWS = [
  ["index.ts", "cli", "tui", "mcp", "hooks", "display"],
  ["operations"],
  ["doctor", "history", "git-setup", "promote", "validation", "review", "policy", "workflow"],
  ["reconcile"],
  ["render"],
  ["agentfile", "library", "deepschema", "intentloom", "dna"],
  ["hosts", "merge", "documents"],
  ["tree", "git", "shell"],
  ["findings", "generated"],
];

const source = process.argv[2] ?? "src";
const partOf = (path) => path.split(sep)[0];
const rowOf = (part) => ROWS.findIndex((row) => row.includes(part));
const problems = [];
const uses = new Map();

for (const file of readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) => /\.tsx?$/.test(name))) {
  const from = partOf(file);
  if (rowOf(from) < 0) problems.push(`${file}: ${from} has no row in scripts/import-direction.js`);
  for (const [, path] of readFileSync(join(source, file), "utf8").matchAll(/\b(?:from|import)\s*\(?"(\.[^"]+)"/g)) {
    const to = partOf(join(dirname(file), path));
    if (rowOf(to) < rowOf(from)) problems.push(`${file}: ${from} may not import ${to}, which is above it`);
    if (to !== from && rowOf(to) === rowOf(from)) uses.set(from, new Set(uses.get(from)).add(to));
  }
}

function findCycles(trail) {
  for (const next of uses.get(trail.at(-1)) ?? []) {
    if (next === trail[0]) problems.push(`cycle: ${[...trail, next].join(" -> ")}`);
    else if (!trail.includes(next)) findCycles([...trail, next]);
  }
}
for (const part of uses.keys()) findCycles([part]);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
