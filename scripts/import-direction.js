// Holds the import rule of docs/developing/architecture.md. Usage: import-direction.js [SOURCE_FOLDER]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

/** Each imports only from those after it. "." is the entry points, which lie directly in the source folder. */
const FOLDERS = [
  ".",
  "commands",
  "terminal",
  "policy",
  "contracts",
  "engine",
  "sources",
  "clients",
  "units",
  "io",
  "findings",
];

const IMPORT = /\b(?:import( type)?\b[^";]*?|export [^";]*?from )"(\.[^"]+)"/g;

const topFolder = (path) => (path.includes(sep) ? path.split(sep)[0] : ".");

function findProblems(file, text) {
  const from = topFolder(file);
  if (!FOLDERS.includes(from)) return [`${from} is not listed in scripts/import-direction.js`];
  return Array.from(text.matchAll(IMPORT)).flatMap(([, isTypeOnly, path]) => {
    const to = topFolder(join(dirname(file), path));
    if (FOLDERS.indexOf(to) < FOLDERS.indexOf(from)) return [`${from} may not import ${to}, which is above it`];
    if (from === "terminal" && to === "engine" && !isTypeOnly) return ["terminal may import only types from engine"];
    return [];
  });
}

const source = process.argv[2] ?? "src";
const problems = readdirSync(source, { recursive: true, encoding: "utf8" })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) => findProblems(file, readFileSync(join(source, file), "utf8")).map((text) => `${file}: ${text}`));

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
