// Writes the lists of clients and capabilities into the schemas, from their registries. With --check it only compares.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { buildSync } from "esbuild";
import { applyEdits, modify } from "jsonc-parser";
import { format, resolveConfig } from "prettier";

const REGISTRIES = "../node_modules/.anamnesis-registries.cjs";

buildSync({
  stdin: {
    contents: 'export * from "./clients/clients.js"; export * from "./commands/capabilities.js";',
    resolveDir: "src",
  },
  bundle: true,
  platform: "node",
  outfile: `scripts/${REGISTRIES}`,
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  define: { ANAMNESIS_VERSION: "undefined" },
  logLevel: "error",
});
const { TOOLS, CAPABILITIES } = createRequire(import.meta.url)(REGISTRIES);

const LISTS = [
  ["agentfile", "$defs/Tool/enum", TOOLS],
  [
    "agentfile",
    "$defs/FragmentEntry/properties/adapters/properties",
    Object.fromEntries(TOOLS.map((tool) => [tool, { type: "boolean" }])),
  ],
  ["fragment", "$defs/Adapters/items/enum", TOOLS],
  ["fragment", "$defs/Capability/properties/type/enum", Object.keys(CAPABILITIES)],
];

for (const [schema, pointer, wanted] of LISTS) {
  const file = `schemas/${schema}.schema.json`;
  const text = readFileSync(file, "utf8");
  const path = pointer.split("/");
  const present = path.reduce((value, key) => value[key], JSON.parse(text));
  if (isDeepStrictEqual(present, wanted)) continue;
  if (process.argv.includes("--check")) {
    console.error(`${file}: ${pointer} is behind its registry. Run: npm run generate`);
    process.exitCode = 1;
    continue;
  }
  const edited = applyEdits(text, modify(text, path, wanted, {}));
  writeFileSync(file, await format(edited, { ...(await resolveConfig(file)), filepath: file }));
}
