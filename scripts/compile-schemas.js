// Turns each file in schemas/ into a precompiled validator and its TypeScript types, in src/io/generated/.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { compile } from "json-schema-to-typescript";

/**
 * The published schemas are plain 2020-12. Ajv's own `discriminator` keyword is added here, so that a union tagged by
 * `type` reports the errors of the one branch that was meant. Descriptions would only make start-up slower.
 */
function forAjv(key, value) {
  if (key === "description" && typeof value === "string") return undefined;
  return value?.oneOf && value.required?.includes("type")
    ? { ...value, discriminator: { propertyName: "type" } }
    : value;
}

/** The type generator would intersect a tagged union with an open object, which defeats narrowing. */
function forTypes(_key, value) {
  return value?.oneOf ? { oneOf: value.oneOf } : value;
}

export async function compileSchemas() {
  rmSync("src/io/generated", { recursive: true, force: true });
  mkdirSync("src/io/generated");
  for (const file of readdirSync("schemas").filter((name) => name.endsWith(".schema.json"))) {
    const source = readFileSync(`schemas/${file}`, "utf8");
    const output = `src/io/generated/${file.replace(".schema.json", "")}`;
    const ajv = new Ajv2020({
      strict: true,
      allErrors: true,
      verbose: true,
      messages: false,
      discriminator: true,
      code: { source: true, esm: true },
    });
    writeFileSync(`${output}.js`, standalone(ajv, ajv.compile(JSON.parse(source, forAjv))));

    const schema = JSON.parse(source, forTypes);
    const types = await compile(schema, schema.title, { bannerComment: "", format: false, ignoreMinAndMaxItems: true });
    const validator = `export declare const validate: import("ajv").ValidateFunction<${schema.title}>;`;
    writeFileSync(`${output}.d.ts`, `${types}\n${validator}\n`);
  }
}
