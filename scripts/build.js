import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { compileSchemas } from "./compile-schemas.js";
import { quickFirstFrame, withSharedShapes } from "./speed-ups.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** Ink imports React's developer tools, which are optional and not installed. */
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export default {};" }));
  },
};

/**
 * The files that are built apart from the command, with the one function that each offers. Ink works only as an ES
 * module, and the MCP SDK is so large that every other command would start more slowly.
 */
const APART = {
  terminal: { source: "src/terminal/screen/terminal.tsx", offers: "show" },
  mcp: { source: "src/commands/mcp/server.ts", offers: "serve" },
};

const loadedApart = {
  name: "loaded-apart",
  setup(bundler) {
    bundler.onLoad({ filter: /\.tsx?$/ }, ({ path }) => {
      const [name, { offers } = {}] = Object.entries(APART).find(([, { source }]) => resolve(source) === path) ?? [];
      return (
        name && {
          contents: `export const ${offers} = async (...args) => (await __loadApart("${name}.js")).${offers}(...args);`,
        }
      );
    });
  },
};

function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  return [...folders].sort().map((folder) => {
    const manifest = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const text = file ? readFileSync(`${folder}/${file}`, "utf8").trim() : "";
    return `${manifest.name} ${manifest.version} (${manifest.license})\n\n${text}\n`;
  });
}

await compileSchemas();
rmSync("dist", { recursive: true, force: true });

const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  minify: true,
  metafile: true,
  legalComments: "none",
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
};
const define = {
  ANAMNESIS_VERSION: JSON.stringify(version),
  "process.env.NODE_ENV": '"production"',
  "process.env.DEV": '"false"',
  // diff3 assigns to this undeclared variable, which throws in strict mode.
  ed: "globalThis.__diff3_ed",
};

const modules = await build({
  ...common,
  entryPoints: {
    index: "src/index.ts",
    ...Object.fromEntries(Object.entries(APART).map(([name, { source }]) => [name, source])),
  },
  outdir: "dist",
  splitting: true,
  format: "esm",
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  define,
  plugins: [withoutDevtools, quickFirstFrame],
});

// The command is one script, so that V8 can keep its compiled code. src/launch.ts gives it these parameters.
const command = await build({
  ...common,
  entryPoints: ["src/main.ts"],
  outfile: "dist/command.js",
  format: "iife",
  banner: { js: '(function(require,__url,__loadApart){"use strict";' },
  footer: { js: "})" },
  define: { ...define, "import.meta.url": "__url" },
  supported: { "dynamic-import": false },
  plugins: [loadedApart, quickFirstFrame],
});
writeFileSync("dist/command.js", withSharedShapes(readFileSync("dist/command.js", "utf8")));
await build({
  ...common,
  entryPoints: ["src/launch.ts"],
  outfile: "dist/anamnesis.cjs",
  format: "cjs",
  define: {
    ANAMNESIS_BUILD: JSON.stringify(
      createHash("sha256").update(readFileSync("dist/command.js")).digest("hex").slice(0, 16),
    ),
  },
});
chmodSync("dist/anamnesis.cjs", 0o755);

const inputs = [modules, command].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(inputs).join("\n\n"));

const declarations = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declarations], { stdio: "inherit" });
