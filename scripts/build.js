import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { compileSchemas } from "./compile-schemas.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** Ink imports React's developer tools, which are optional and not installed. */
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export default {};" }));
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

const { metafile } = await build({
  entryPoints: { anamnesis: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  // Each command loads only the chunks that it uses, which keeps `check` quick to start.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minify: true,
  metafile: true,
  legalComments: "none",
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  define: {
    ANAMNESIS_VERSION: JSON.stringify(version),
    "process.env.NODE_ENV": '"production"',
    "process.env.DEV": '"false"',
    // diff3 assigns to this undeclared variable, which throws in an ES module.
    ed: "globalThis.__diff3_ed",
  },
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  plugins: [withoutDevtools],
  logLevel: "warning",
});
chmodSync("dist/anamnesis.js", 0o755);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(Object.keys(metafile.inputs)).join("\n\n"));

const declarations = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declarations], { stdio: "inherit" });
